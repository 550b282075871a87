"""Time the larger local model against bare Ollama on the same prompts. It runs two copies, so it takes 8 GB."""

import sys
import time
from typing import Any

import httpx2

from course_lib import connect
from course_lib._internal.backends.local.engine import LOOPBACK, Engine
from course_lib._internal.backends.local.home import Home, read_json
from course_lib._internal.backends.local.model import CONTEXT_TOKENS, SMOLLM3
from course_lib._internal.backends.local.sharing import stop_server
from course_lib._internal.backends.local.text import THINK_START
from course_lib.text_protocol import plain_text
from course_lib.toolbox import TOOLS

TARGET = 1.1
OPTIONS = {"num_ctx": CONTEXT_TOKENS, "temperature": 0, "repeat_penalty": 1}
QUESTIONS: dict[str, Any] = {  # its reasoning effort. The first loads the model, and does not count.
    "Hello.": "none",
    "What is the weather in Oslo and in Lima?": "none",
    "Which city am I in?": "none",
    "Say in three sentences why the sky is blue.": "none",
    "What is the weather in Tokyo?": "low",
}


def main() -> None:
    client, model = connect(SMOLLM3.name)
    home = Home.of_this_user(SMOLLM3)
    url = f"http://{LOOPBACK}:{Engine(read_json(home.ready)['program'], home).port}/api/generate"
    ours = []
    bare = []
    try:
        for question, effort in QUESTIONS.items():
            time.sleep(5)  # or our server takes the other copy for a busy machine, and uses one thread
            messages: Any = [{"role": "user", "content": question}]
            start = time.perf_counter()
            text = plain_text(
                client.chat.completions.create(model=model, messages=messages, tools=TOOLS, reasoning_effort=effort)
            )
            ours.append(time.perf_counter() - start)
            opening = "" if effort == "none" else THINK_START  # our server writes it, or the model may not reason
            request = {
                "model": model,
                "prompt": text.prompt + opening,
                "raw": True,
                "stream": False,
                "options": OPTIONS,
            }
            response = httpx2.post(url, json=request, timeout=None, trust_env=False)
            bare.append(response.elapsed.total_seconds())
            is_same = (opening + response.json()["response"]).split() == text.written.split()
            print(f"{ours[-1]:6.1f} s, bare {bare[-1]:6.1f} s, same text: {is_same}. {question}")
    finally:
        stop_server(home)  # it ends both copies
    ratio = sum(ours[1:]) / sum(bare[1:])
    print(f"Ratio: {ratio:.2f} (target: {TARGET})")
    sys.exit(ratio > TARGET)


if __name__ == "__main__":
    main()
