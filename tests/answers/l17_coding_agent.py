import locale

_INSIDE = "not file.is_relative_to(folder)"
_WRITE = 'file.write_text(text.replace(old, new), encoding="utf-8")'

RIGHT = {
    "edit_file": {
        "os.path and split": (
            """
import os
def edit_file(folder, path, old, new):
    real = os.path.realpath(os.path.join(folder, path))
    if os.path.commonpath([real, folder]) != str(folder):
        raise ValueError("Outside the folder!")
    if not os.path.isfile(real):
        raise ValueError("Choose one of: " + ", ".join(os.listdir(folder)))
    if old in ("", new):
        raise ValueError("Give some text to replace, and not the same text twice.")
    with open(real, encoding="utf-8") as file:
        parts = file.read().split(old)
    if len(parts) != 2:
        raise ValueError(f"Found {len(parts) - 1} matches. Use read_file, and quote more.")
    with open(real, "w", encoding="utf-8") as file:
        file.write(new.join(parts))
    return "Changed " + os.path.basename(real)""",
        ),
        "errors in other words": ("is outside", "is not in", "is the same as", "equals"),
        "parents, and the files of subfolders too": (
            _INSIDE,
            "folder not in file.parents",
            "folder.iterdir()",
            "folder.rglob('*')",
        ),
    }
}

WRONG = {
    "edit_file": {
        "the lesson's quick edit": (
            "Raise a `ValueError`",
            "if matches == 0",
            "if False",
            "if matches > 1",
            "if False",
        ),
        "the first of several": ("changed a file", "if matches > 1", "if False", "(old, new)", "(old, new, 1)"),
        "counts lines": ("good edit", "text.count(old)", "sum(old in line for line in text.splitlines())"),
        "counts lines, unless there are several": (
            "times, and your function changed a file",
            "text.count(old)",
            "text.count(old) if '\\n' in old else sum(old in line for line in text.splitlines())",
        ),
        "a pattern": ("plain text", "text.replace(old, new)", "re.sub(old, new, text)"),
        "strips the text": (
            "should hold",
            "    text = file",
            "    old, new = old.strip(), new.strip()\n    text = file",
        ),
        "rebuilds the lines": (
            "should hold",
            "text.replace(old, new)",
            "'\\n'.join(text.replace(old, new).splitlines())",
        ),
        "another encoding": ("UTF-8", _WRITE, _WRITE.replace("utf-8", "cp1252")),
        "refuses to delete": ("empty `new`", "if matches == 0", "if matches == 0 or not new"),
        "refuses a change of indentation": ("change of spaces", "new == old", "new.strip() == old.strip()"),
        "refuses a change of capitals": ("of capitals", "new == old", "new.lower() == old.lower()"),
        "refuses to remove an empty line": ("change of spaces", "if matches == 0", "if matches == 0 or old.isspace()"),
        "edits only Python files": ("good edit", "not file.is_file()", "not file.is_file() or file.suffix != '.py'"),
        "an error with no words": ("has no words", '"`new` is the same as `old`, so nothing would change."', ""),
        "never resolves": ("leads outside", "(folder / path).resolve()", "folder / path"),
        "looks for two dots": ("where it leads", _INSIDE, "'..' in path"),
        "looks for two dots at the start": ("leads outside", _INSIDE, "path.startswith('..')"),
        "compares the start of the text": ("shop_old", _INSIDE, "not str(file).startswith(str(folder))"),
        "no subfolders": ("subfolder", _INSIDE, "file.parent != folder"),
        "forgets the folder": ("good edit", "(folder / path).resolve()", "type(folder)(path).resolve()"),
        "takes a folder for a file": ("names no file", "file.is_file()", "file.exists()"),
        "lists no files": ("List all the files", " The project has {names}.", ""),
        "no way to recover": ("`read_file`", " Copy it exactly from read_file.", ""),
        "allows an edit that changes nothing": ("would change nothing", "if new == old", "if False"),
        "no number": ("Give the number", "{matches} times", "too often"),
        "returns its errors": ("Raise a `ValueError`", "raise ValueError", "return str"),
        "says nothing": ("names the file", 'return f"Edited {path}."', "return None"),
        "leaves a backup": ("another file too", _WRITE, f"{_WRITE}\n    file.with_suffix('.bak').write_text('')"),
    }
}

EQUIVALENT = {
    "edit_file": {
        "A call with two faults may be told of either.": [
            "move down: if not file.is_relative_to(folder)",
            "move down: if matches == 0",
            "move down: if matches > 1",
        ],
        "Writing the same text again changes nothing.": ["move down: if new == old"],
    }
}
if locale.getpreferredencoding(False).lower() == "utf-8":
    EQUIVALENT["edit_file"]["UTF-8 is the default here. Where it is not, as on Windows, the check rejects these."] = [
        "file.read_text(encoding='utf-8') -> file.read_text()",
        "file.write_text(text.replace(old, new), e... -> file.write_text(text.replace(old, new))",
    ]
