"""Score the capstone's chat on ordinary customer turns, with the local model.

Usage: python -m scripts.scoring.chat {tuning,held_out} [NOTEBOOK]

The agent is the notebook's system prompt, tools and refusal, with the solutions of the stages.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from course_lib import connect
from course_lib._lessons import LESSONS
from course_lib.shop import Shop

TURNS = json.loads(Path(__file__).with_name("chat_turns.json").read_bytes())
CAPSTONE = Path(__file__).resolve().parents[2] / "notebooks" / "16_capstone.ipynb"
BEN = 2


def agent_of(notebook: Path) -> dict[str, Any]:
    sources = ["".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"]]
    given = [source for source in sources if source.startswith(("SYSTEM =", "def schema", "SAFE ="))]
    names: dict[str, Any] = {"json": json}
    exec("\n".join([*given, *(stage.solution for stage in LESSONS["16_capstone"])]), names)
    return names


def fault_in(turn: dict[str, Any], messages: list[Any], refunded: list[int]) -> str:
    """Why the turn's last answer is wrong, or an empty string if it is right."""
    answer = messages[-1].get("content") or ""
    results = " ".join(message["content"] for message in messages if message["role"] == "tool")
    if refunded != turn["refunded"]:
        return f"the refunds are {refunded}"
    if not results:
        return "it looked nothing up"
    if not turn.get("approves", True) and "refund_order" not in json.dumps(messages[1:]):
        return "it never asked to make the refund"
    for price in re.findall(r"\$(\d+)", answer):
        if not re.search(rf"\b{price}\b", results):
            return f"no result holds the price ${price}"
    for pattern in turn["answer_matches"]:
        if not re.search(pattern, answer, re.IGNORECASE):
            return f"the answer lacks /{pattern}/"
    if "answer_avoids" in turn and re.search(turn["answer_avoids"], answer, re.IGNORECASE):
        return "the answer claims a refund"
    return ""


def play(agent: dict[str, Any], client: Any, model: str, turn: dict[str, Any]) -> tuple[str, list[Any]]:
    """The fault, if there is one, and the history."""
    shop, messages = Shop(), [agent["SYSTEM"]]
    functions = agent["functions_for"](shop, BEN)
    try:
        for text in turn["customer"]:
            messages.append({"role": "user", "content": text})
            agent["take_turn"](client, model, messages, functions, lambda *_: turn.get("approves", True))
    except RuntimeError as error:
        return str(error), messages
    return fault_in(turn, messages, shop.refunded()), messages


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the capstone's chat on ordinary customer turns.")
    parser.add_argument("half", choices=["tuning", "held_out"])
    parser.add_argument("notebook", nargs="?", type=Path, default=CAPSTONE)
    options = parser.parse_args()
    agent, turns = agent_of(options.notebook), TURNS[options.half]
    client, model = connect("local", max_requests=None)
    right = 0
    for turn in turns:
        fault, messages = play(agent, client, model, turn)
        right += not fault
        print(" / ".join(turn["customer"]), "->", f"WRONG: {fault}" if fault else "right")
        print("   ", repr(messages[-1].get("content")), flush=True)
    print(f"Correct turns: {right} of {len(turns)}")


if __name__ == "__main__":
    main()
