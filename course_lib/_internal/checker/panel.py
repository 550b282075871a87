"""Draw the result of a check."""

from ..views import html
from ..views.html import GREEN, GREY, RED, SMALL, Html, banner, bold, chip, div, fold, listing, prose, row
from ..views.picture import items_html
from ..views.timeline import Card, Timeline
from .exercise import Problem
from .feedback import Feedback

_CHIPS = {True: (GREEN, "✓ {}"), False: (RED, "✗ {}"), None: (GREY, "○ {} (not tried)")}
_AFTER_A_RESTART = "After a restart, run the cells above before this one: Run > Run All Above Selected Cell."


def feedback_html(feedback: Feedback) -> Html:
    exercise = feedback.exercise
    symbol = {"passed": "✓", "failed": "✗"}.get(feedback.status, "○")
    chips = []
    for title, passed in feedback.results:
        colour, label = _CHIPS[passed]
        chips.append(chip(colour, label.format(title)))
    parts = [div("font-size:1.1em", bold(f"{symbol} {feedback.headline}")), row(*chips, style="margin:4px 0")]
    if feedback.symptom:
        history = items_html(Timeline.of_messages(list(feedback.symptom), diagnosed=False).items)
        parts.append(fold("A history that this loop gets wrong", history))
    if feedback.status == "not started":
        parts.append(div("", "Write your answer and run its cell. Then run this check again."))
    elif feedback.status == "not checked":
        parts.append(div("", prose(feedback.explanation)))
    elif feedback.problem:
        parts += _problem_html(feedback.first_failure, feedback.problem)
    if feedback.status != "passed":
        for number, hint in enumerate(exercise.hints, 1):
            parts.append(fold(f"Hint {number}", div("margin:2px 1em 6px", prose(hint))))
        advice = div("margin:2px 1em 6px", prose("Copy this into your cell, and replace each `____`."))
        parts.append(fold("A skeleton with gaps", advice, listing(exercise.skeleton, limit=len(exercise.skeleton))))
    parts.append(fold("A solution", listing(exercise.solution, limit=len(exercise.solution))))
    return html.panel(*parts, div(SMALL, _AFTER_A_RESTART), css_class="loop-check")


def _problem_html(situation: str, problem: Problem) -> list[Html]:
    title = f"Situation “{situation}”:"
    parts = [banner(RED, title, prose(html.clipped(problem.text)), listing(problem.code) if problem.code else "")]
    if problem.history:
        timeline = Timeline.of_messages(list(problem.history))
        for card in timeline.items:
            if isinstance(card, Card):
                card.explains_faults = False  # the banner does, in terms of the learner's code
                card.notes += ((0, "look here"),) if card.index == problem.index else ()
        parts += [
            items_html(timeline.items),
            div(SMALL, "In a check, the model's replies are scripted or recorded. They never come from a live model."),
        ]
    if problem.server_words:
        parts.append(fold("The API's own words", listing(problem.server_words)))
    if problem.printed:
        parts.append(fold("What your code printed", listing(problem.printed)))
    return parts
