"""Write the notebooks with their solutions filled in: python -m course_lib.solved notebooks solved"""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path

from ._internal.json_data import dig
from ._lessons import EXERCISES

SOLUTIONS = {name: exercise.solution for name, exercise in EXERCISES.items()}


def filled_in(notebook_path: Path, answers: Mapping[str, str] = SOLUTIONS) -> str:
    """The notebook with these answers in its exercise cells. Outputs are cleared, since they would be stale."""
    notebook = json.loads(notebook_path.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["source"] = answers.get(dig(cell, "metadata", "exercise"), cell["source"])
            cell["outputs"] = []
            cell["execution_count"] = None
    return json.dumps(notebook, indent=1) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m course_lib.solved", description="Write solved copies of the notebooks."
    )
    parser.add_argument("notebooks", type=Path, help="the folder of the course's notebooks")
    parser.add_argument("target", type=Path, help="the folder to write to")
    folders = parser.parse_args()
    copies = {path: folders.target / path.name for path in sorted(folders.notebooks.glob("*.ipynb"))}
    if not copies:
        parser.error(f"there are no notebooks in {folders.notebooks}")
    if taken := [copy for copy in copies.values() if copy.exists()]:
        parser.error(f"{taken[0]} exists, so nothing was written. Choose an empty folder.")
    folders.target.mkdir(parents=True, exist_ok=True)
    for path, copy in copies.items():
        copy.write_text(filled_in(path), encoding="utf-8")
    print(f"Wrote {len(copies)} solved notebooks to {folders.target}")


if __name__ == "__main__":
    main()
