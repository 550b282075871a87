"""A colleague with only a browser opens a failed run."""

from dataclasses import replace

import pytest
from lab import button, cards, expect_the_slider_to_follow_the_keys, press
from playwright.sync_api import expect
from support import asks, completion, result, user

from course_lib import Exchange, Run

pytestmark = pytest.mark.slow


def failed_run():
    history = [user("<img src=x>"), asks("a", name="run_tests"), result("a"), asks("b"), result("typo")]
    first = Exchange("/chat/completions", {"messages": history[:1]}, 200, completion(history[1]), started=0, seconds=1)
    second = replace(first, request={"messages": history[:3]}, response=completion(history[3]), started=31)
    third = replace(first, request={"messages": history}, status=400, response={"error": "No."}, started=33)
    return Run("test", [first, second, third])


def test_the_page_shows_the_slow_call_and_the_wrong_message_on_a_phone_with_no_request(server, tmp_path):
    failed_run().save(path := tmp_path / "run.html")
    page = server.page.context.browser.new_page(viewport={"width": 360, "height": 640}, color_scheme="dark")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect(page.get_by_text("Request 3 was refused (400).").last).to_be_in_viewport()
    press(page, "Slowest: Your code, running run_tests, took 30.0 s.")
    expect(page.locator(".loop-time:visible").last).to_contain_text("30.0 s. slowest")
    expect(cards(page)).to_have_count(2)
    press(page, "Next")
    expect(cards(page)).to_have_count(3)
    press(page, "wrong-call-id at messages[4]")
    expect(cards(page).get_by_text("This result has the id")).to_be_in_viewport()
    expect(button(page, "Back")).to_be_in_viewport(ratio=1)
    expect_the_slider_to_follow_the_keys(page.locator(".loop-run"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert requests == [path.as_uri()]
    page.close()
