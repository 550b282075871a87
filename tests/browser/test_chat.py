"""A learner chats with an agent of their own, whose tool writes to SQLite."""

import pytest
from lab import button, cards, press
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
AGENT = """\
import sqlite3
from course_lib import scripted
from course_lib.agent import run_agent
from course_lib.toolbox import TOOLS
from course_lib.widgets import chat

db = sqlite3.connect(":memory:", check_same_thread=False)
db.execute("create table visits (city)")
two_calls = [("get_weather", {"city": "Oslo"}), ("get_weather", {"city": "Lima"})]
client, MODEL = scripted([two_calls, "<b>$1 and $2</b>"] * 3)
messages = []

def respond(messages, approve):
    def get_weather(city):
        if not approve("get_weather", {"city": city}):
            return "Refused."
        db.execute("insert into visits values (?)", [city])
        return "cold"
    return run_agent(client, MODEL, messages, TOOLS, {"get_weather": get_weather}, max_steps=STEPS)
"""


def open_chat(lab, steps="STEPS = 5", call="chat(respond, messages)"):
    name = lab.open_new(f"{AGENT}\n{steps}", call, "'probe'")
    lab.run("import sqlite3")
    lab.run("chat(respond")
    return lab.cell("chat(respond"), name


def say(cell, text):
    expect(button(cell, "Send")).to_be_enabled()
    cell.get_by_label("Your message").fill("")
    cell.get_by_label("Your message").press_sequentially(f"{text}\n")


def expect_visits(lab, visits):
    lab.run("'probe'", "print('probe', [city for city, in db.execute('select * from visits')])")
    expect(lab.cell("'probe'")).to_contain_text(f"probe {visits}")


def answer(cell, city, label):
    press(cell.locator(".loop-question", has_text=city), label)


def test_each_approval_is_for_one_call_and_no_turn_is_lost_to_a_reload_or_a_restart(lab):
    cell, name = open_chat(lab, call="chat(respond, messages, file='kept.json')")
    say(cell, "<i>Oslo</i>?")
    expect(cell.get_by_role("status")).to_contain_text('May your agent run get_weather with {"city": "Oslo"}?')
    question = cell.locator(".loop-question")
    for width in (600, 1280):
        lab.page.set_viewport_size({"width": width, "height": 720})
        words, approve = question.locator("pre").bounding_box(), button(question, "Approve").bounding_box()
        assert -80 < approve["y"] - words["y"] < 80
    button(cell, "Approve").dblclick(delay=60)
    expect(question).to_contain_text("Lima")
    expect_visits(lab, ["Oslo"])
    expect(button(cell, "Refuse")).to_be_enabled()
    button(cell, "Refuse").press("Enter")
    expect(cell.locator(".loop-agent:visible")).to_contain_text("<b>$1 and $2</b>")
    expect(cell.locator(".loop-user:visible")).to_contain_text("<i>Oslo</i>?")
    expect(cell.get_by_label("Your message")).to_be_focused()
    expect(cell.get_by_label("Your message")).to_have_value("")

    lab.command("docmanager:save")
    lab.open(name)
    say(cell, "Again")
    expect(cell.locator(".loop-live")).to_contain_text("This page was reloaded")
    lab.restart_kernel()
    lab.run("import sqlite3")
    lab.run("chat(respond")
    expect(cards(cell)).to_have_count(5)
    say(cell, "Again")
    answer(cell, "Oslo", "Refuse")
    answer(cell, "Lima", "Refuse")
    expect(cell.locator(".loop-still .loop-card")).to_have_count(10)


def test_an_error_and_a_stop_lose_no_turn_and_a_new_list_needs_a_new_chat(lab):
    cell, _ = open_chat(lab, steps="")
    say(cell, "Oslo?")
    expect(cell.locator(".loop-banner:visible")).to_contain_text("NameError: name 'STEPS' is not defined")
    expect(cell.locator(".loop-banner:visible")).to_contain_text("return run_agent(")
    lab.run("'probe'", "STEPS = 5  # 'probe'")
    press(cell, "Try again")
    answer(cell, "Oslo", "Approve")
    expect(cell.locator(".loop-question")).to_contain_text("Lima")
    press(cell, "Stop")
    expect(cell.get_by_role("status")).to_contain_text("Stopped.")
    press(cell, "Try again")
    expect(cards(cell)).to_have_count(5)
    expect_visits(lab, ["Oslo"])
    lab.run("import sqlite3")
    say(cell, "Again")
    expect(cell.locator(".loop-live")).to_contain_text("messages is a new list now")
