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
CHAT = "chat(respond, messages, 'kept.json', lambda: [city for city, in db.execute('select * from visits')])"


def say(cell, text):
    expect(button(cell, "Send")).to_be_enabled()
    cell.get_by_label("Your message").fill("")
    cell.get_by_label("Your message").press_sequentially(f"{text}\n")


def expect_visits(cell, visits):
    expect(cell.locator(".loop-receipt:visible").last).to_have_text(f"Receipt: {visits}")


def answer(cell, city, label):
    press(cell.locator(".loop-question", has_text=city), label)


def test_each_approval_is_for_one_call_and_no_turn_is_lost_to_an_error_a_stop_or_a_reload(lab):
    name = lab.open_new(AGENT, CHAT, "STEPS = 5")
    lab.run("import sqlite3")
    lab.run("chat(respond")
    cell = lab.cell("chat(respond")
    say(cell, "<i>Oslo</i>?")
    expect(cell.locator(".loop-banner:visible")).to_contain_text("NameError: name 'STEPS' is not defined")
    expect(cell.locator(".loop-banner:visible")).to_contain_text("return run_agent(")
    lab.run("STEPS = 5")
    press(cell, "Try again")

    expect(cell.get_by_role("status")).to_contain_text('May your agent run get_weather with {"city": "Oslo"}?')
    question = cell.locator(".loop-question")
    for width in (600, 1280):
        lab.page.set_viewport_size({"width": width, "height": 720})
        words = question.locator("pre").bounding_box()
        assert -80 < button(question, "Approve").bounding_box()["y"] - words["y"] < 80
    button(cell, "Approve").dblclick(delay=60)
    expect(question).to_contain_text("Lima")
    press(cell, "Stop")
    expect(cell.get_by_role("status")).to_contain_text("Stopped. ['Oslo']")
    press(cell, "Try again")
    expect(cell.locator(".loop-agent:visible")).to_contain_text("<b>$1 and $2</b>")
    expect(cell.locator(".loop-user:visible")).to_contain_text("<i>Oslo</i>?")

    say(cell, "Again")
    answer(cell, "Oslo", "Refuse")
    expect(question).to_contain_text("Lima")
    expect(button(cell, "Refuse")).to_be_enabled()
    hidden_below = "box => box.scrollHeight - box.scrollTop - box.clientHeight"
    assert cell.locator(".loop-items:visible").last.evaluate(hidden_below) < 2
    button(cell, "Refuse").press("Enter")
    expect(cell.locator(".loop-still .loop-card")).to_have_count(10)
    expect_visits(cell, ["Oslo"])
    expect(cell.get_by_label("Your message")).to_be_focused()
    expect(cell.get_by_label("Your message")).to_have_value("")
    with lab.page.expect_response(
        lambda response: response.request.method == "PUT" and f"contents/{name}" in response.url
    ):
        lab.page.keyboard.press("ControlOrMeta+s")
    assert "Again" in (lab.root / name).read_text(encoding="utf-8")

    lab.reload(name)
    say(cell, "Again")
    expect(cell.locator(".loop-live")).to_contain_text("This page was reloaded")
    lab.run("import sqlite3")
    lab.run("chat(respond")
    expect(cards(cell)).to_have_count(10)
    lab.run("import sqlite3")
    say(cell, "Again")
    expect(cell.locator(".loop-live")).to_contain_text("messages is a new list now")
