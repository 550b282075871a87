"""The cost of a run: tokens in each request, and their running total."""

import math
from base64 import b64encode
from io import BytesIO
from itertools import accumulate
from typing import Any

from ..history.run import Run
from ..json_data import CHARACTERS_PER_TOKEN
from ..notebook import in_browser, needs_full_course
from ..wording import counted
from .html import GREY, Html, bold, chip, columns, div, panel, spoken
from .outputs import Live

_BLUE = "#0072b2"
_ORANGE = "#b84f00"
# The figure is narrow, with its plots one above the other, so that a narrow page need not shrink its type.
_INCHES = (4.6, 3.4)
_LOOK: Any = {"font.size": 11.5, "svg.fonttype": "none", "svg.hashsalt": "the same ids each time"}


def chart_svg(tokens: list[int]) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    svg = BytesIO()
    numbers = range(1, len(tokens) + 1)
    with rc_context(_LOOK):
        # A picture cannot follow the theme, so it brings its own white paper.
        figure = Figure(figsize=_INCHES, facecolor="white")
        figure.subplots_adjust(left=0.24, right=0.97, bottom=0.15, top=0.91, hspace=0.4)
        each, total = figure.subplots(2, 1, sharex=True)
        each.bar(numbers, tokens, color=_BLUE)
        total.plot(numbers, list(accumulate(tokens)), color=_ORANGE, marker="o", markersize=4)
        total.set_xlabel("request")
        total.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        for axes, title, colour in (
            (each, "Input tokens in each request", _BLUE),
            (total, "Input tokens so far, in total", _ORANGE),
        ):
            axes.set_title(title, color=colour, loc="left", fontweight="bold", fontsize="medium")
            axes.set_ylim(bottom=0)
            axes.yaxis.set_major_formatter("{x:,.0f}")
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return svg.getvalue()


def dollars(amount: float) -> str:
    """Four decimals, or as many as it takes to show two digits of a small amount."""
    decimals = max(4, 1 - math.floor(math.log10(amount))) if amount else 4
    return f"${amount:,.{decimals}f}"


def _summary(tokens: list[int], price_per_million: float) -> str:
    cost = f"{dollars(sum(tokens) * price_per_million / 1e6)} at ${price_per_million:g} a million"
    return f"{counted(len(tokens), 'request')}, {sum(tokens):,} input tokens: {cost}."


def _picture(tokens: list[int], price_per_million: float, *sources: str) -> Html:
    alt = (
        f"A bar for each request, from {tokens[0]:,} tokens in the first to {tokens[-1]:,} in the last, "
        f"and a line for their running total, which reaches {sum(tokens):,}."
    )
    address = f"data:image/svg+xml;base64,{b64encode(chart_svg(tokens)).decode()}"
    chart = Html(f'<img src="{address}" alt="{alt}" style="width:100%;max-width:32em">')  # only numbers vary in it
    notes = (div("margin:4px 0", chip(GREY, source)) for source in sources)
    return columns((3, chart), (2, div("", bold(_summary(tokens, price_per_million)), " ", *notes)))


def _measure(run: Run, price_per_million: float) -> tuple[list[int], bool]:
    if not 0 <= price_per_million < math.inf:
        raise ValueError(f"price_per_million cannot be negative or infinite, and it is {price_per_million}.")
    counts = [run.tokens_of(exchange) for exchange in run.exchanges if exchange.status < 400]
    if not counts:
        raise ValueError("This run holds no answered request, so there is nothing to plot.")
    return [tokens for tokens, _ in counts], all(is_exact for _, is_exact in counts)


def plot_tokens(run: Run, price_per_million: float) -> None:
    from IPython.display import publish_display_data

    if in_browser():
        return print(needs_full_course("The chart"))
    tokens, is_exact = _measure(run, price_per_million)
    source = "counted by the server" if is_exact else f"estimated at {CHARACTERS_PER_TOKEN} characters a token"
    picture = panel(_picture(tokens, price_per_million, source, run.backend))
    publish_display_data({"text/html": picture, "text/plain": f"{sum(tokens):,} input tokens, {source}"})


def explore_cost(run: Run, price_per_million: float) -> None:
    """Sliders that project a longer run, starting from the size of this one's first request."""
    from ipywidgets import IntSlider

    if in_browser():
        return print(needs_full_course("The chart"))
    first = _measure(run, price_per_million)[0][0]
    call_tokens = 50  # about what a call and the envelope of its result take
    live = Live("loop-chart")
    rounds = IntSlider(20, 1, 100, description="rounds", continuous_update=False)
    size = IntSlider(500, 0, 5000, 50, description="tokens in a result", continuous_update=False)

    def redraw(_change: object = None) -> None:
        tokens = [first + number * (call_tokens + size.value) for number in range(rounds.value + 1)]
        source = f"estimated for {counted(rounds.value, 'round')} with results of {size.value:,} tokens"
        picture = _picture(tokens, price_per_million, source)
        live.draw(picture, spoken(_summary(tokens, price_per_million)))
        live.keep(picture, "To get the sliders")

    rounds.observe(redraw, "value")
    size.observe(redraw, "value")
    redraw()
    live.offer(rounds, size)
