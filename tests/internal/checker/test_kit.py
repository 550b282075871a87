"""A lesson's author has one door to the internals, and one page about it."""

import re

from support import ROOT

from course_lib._lessons import kit


def test_the_page_describes_every_name_of_the_kit():
    section = (ROOT / "docs/exercises.md").read_text(encoding="utf-8").partition("### The kit")[2]
    described = set(re.findall(r"`(\w+)", section))
    assert {name for name in vars(kit) if name[0].isalpha()} <= described
