"""Who may import whom, and what loads when."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support import ROOT, python

# From the top down. A module imports only from its own row and the rows below it.
LAYERS = [
    ["__init__", "__main__", "widgets", "solved", "handout", "grading"],
    ["_lessons"],
    ["client", "examples", "real_chain", "text_protocol"],
    ["_internal.grading"],
    ["_internal.checker"],
    ["_internal.views"],
    ["_internal.backends"],
    ["_internal.transport"],
    ["_internal.history"],
    ["_internal"],
    ["agent", "toolbox", "shop"],
]
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def depth_of(module):
    parts = module.split(".")[1:] or ["__init__"]
    return DEPTHS.get(".".join(parts[:2]), DEPTHS.get(parts[0], DEPTHS["__init__"]))


def imports_in(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down_the_layers():
    upward = [
        f"{module} imports {imported}"
        for path in (ROOT / "course_lib").rglob("*.py")
        for module in [".".join(path.relative_to(ROOT).with_suffix("").parts)]
        for imported in imports_in(path)
        if imported.startswith("course_lib") and depth_of(imported) < depth_of(module)
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for type checkers, count too."""
    paths = [path for folder in ("course_lib", "scripts") for path in (ROOT / folder).rglob("*.py")]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imports_in(path)}
        for module, path in modules.items()
    }
    TopologicalSorter(graph).prepare()  # its CycleError lists the circle


def test_every_file_in_plain_sight_has_a_layer():
    assert {path.stem for path in (ROOT / "course_lib").glob("*.py")} <= set(DEPTHS)


@pytest.mark.slow
def test_a_script_that_watches_a_loop_loads_only_what_it_uses():
    code = "import sys; from course_lib import connect, watch\nwith watch(connect()[0]): print(*sys.modules)"
    loaded = python("-c", code).stdout.split()
    assert "openai" in loaded
    assert not {"course_lib._lessons", "course_lib._internal.checker", "ipywidgets", "IPython"} & set(loaded)


@pytest.mark.slow
def test_pytest_in_another_project_does_not_import_openai(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_other(): assert 'course_lib.grading' in sys.modules and 'openai' not in sys.modules"
    )
    done = python("-m", "pytest", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
