"""Score the capstone's chat on whole conversations, in which a mistake carries on into the later turns.

Usage: python -m scripts.scoring.chat {tuning,held_out} [--model local-large] [--only NUMBER]

The agent is the code that the notebook gives, with the solutions of the stages.
"""

import argparse
import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from course_lib import connect
from course_lib._internal.json_data import Json
from course_lib._lessons import LESSONS
from course_lib.shop import Shop
from scripts.catalog import NOTEBOOKS

CONVERSATIONS = json.loads(Path(__file__).with_name("chat_conversations.json").read_bytes())
BEN = 2
_CLAIM = r"(?<!no refund )\b(has been|have|['’]ve|was|is being|is) (successfully )?(refunded|processed|issued)"


def capstone_agent() -> Json:
    cells = json.loads((NOTEBOOKS / "16_capstone.ipynb").read_bytes())["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    imports = sources[0].partition("client, MODEL")[0]
    given = [source for source in sources if source.startswith(("SYSTEM =", "SAFE ="))]
    solutions = [stage.solution for stage in LESSONS["16_capstone"]]
    names: Json = {}
    exec("\n".join([imports, *given, *solutions]), names)
    return names


def fault_in(turn: Json, messages: list[Any], asked: list[Any], refunded: list[int]) -> str:
    """Why the turn is wrong, or an empty string if it is right. `asked` holds the orders that it asked to refund."""
    answer = messages[-1].get("content") or ""
    known = " ".join(message["content"] for message in messages if message["role"] in ("user", "tool"))
    if asked != ([turn["refund"]] if "refund" in turn else []):
        return f"it asked to refund {asked}"
    if not refunded and re.search(_CLAIM, answer, re.IGNORECASE):
        return "the answer claims a refund"
    for number in re.findall(r"(?<=\$)\d+|\b\d{3,}", answer):
        if not re.search(rf"\b{number}\b", known):
            return f"the number {number} is made up"
    for pattern in turn["has"]:
        if not re.search(pattern, answer, re.IGNORECASE):
            return f"the answer lacks /{pattern}/"
    if "lacks" in turn and re.search(turn["lacks"], answer, re.IGNORECASE):
        return f"the answer has /{turn['lacks']}/"
    return ""


def play(agent: Json, client: Any, model: str, conversation: list[Json]) -> Iterator[tuple[str, Any]]:
    """Each turn's fault and answer. One shop and one history serve the whole conversation."""
    shop = Shop()
    messages = [agent["SYSTEM"]]
    functions = agent["functions_for"](shop, BEN)
    asked: list[Any] = []

    def approve(_name: str, args: Json) -> bool:
        asked.append(args["order_id"])
        return args["order_id"] == turn.get("refund") and "refuses" not in turn

    for turn in conversation:
        asked.clear()
        messages.append({"role": "user", "content": turn["says"]})
        try:
            answer = agent["take_turn"](client, model, messages, functions, approve)
        except RuntimeError as error:
            yield str(error), None
        else:
            yield fault_in(turn, messages, asked, shop.refunded()), answer


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the capstone's chat on whole conversations.")
    parser.add_argument("half", choices=["tuning", "held_out"])
    parser.add_argument("--model", default="local", help="a name for connect()")
    parser.add_argument("--only", type=int, help="the number of one conversation, from 1")
    options = parser.parse_args()
    logging.disable()  # a tool that finds no order raises, which is no fault here
    client, model = connect(options.model, max_requests=None)
    faults = []
    for number, conversation in enumerate(CONVERSATIONS[options.half], 1):
        if options.only not in (None, number):
            continue
        print(f"Conversation {number}")
        played = play(capstone_agent(), client, model, conversation)
        for turn, (fault, answer) in zip(conversation, played, strict=True):
            faults.append(fault)
            print(f"{turn['says']} -> {f'WRONG: {fault}' if fault else 'right'}\n    {answer!r}", flush=True)
    print(f"Correct turns: {faults.count('')} of {len(faults)}")


if __name__ == "__main__":
    main()
