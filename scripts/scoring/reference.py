"""The local model as its makers run it: `transformers`, in float32. models.py starts this file.

It needs torch and transformers, and none of the course. Each line of input is a request, and gets a line of output.
"""

import json
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


def main(repository: str, revision: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(repository, revision=revision)
    model = AutoModelForCausalLM.from_pretrained(repository, revision=revision, dtype=torch.float32)
    for line in sys.stdin:
        request = json.loads(line)
        prompt = tokenizer.apply_chat_template(
            request["messages"], tools=request["tools"], add_generation_prompt=True, return_tensors="pt"
        )
        tokens = model.generate(**prompt, max_new_tokens=request["max_tokens"], do_sample=False)
        written = tokenizer.decode(tokens[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)
        print(json.dumps(written), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
