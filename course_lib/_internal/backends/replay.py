"""Give the replies of a saved run back, in order, to the same requests."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..history.messages import gist
from ..history.run import Exchange, ReplayError, Run
from ..history.wire import history_of
from ..json_data import dig, listed, to_json
from ..keys import stands_for
from ..transport.backend import Backend
from ..transport.failures import keep_short
from ..wording import counted, shorten

RECORDED = Path(__file__).parents[2] / "recorded"
_IF_RESULTS_VARY = "\nIf this result holds a time or a temporary path, pass compare_results=False to replay()."


def replay_backend(run: Run, compare_tools: bool = False, compare_results: bool = True) -> Backend:
    model = run.exchanges[0].request.get("model") if run.exchanges else None
    playback = _Playback(run.exchanges, list(run.exchanges), compare_tools, compare_results)
    return Backend(f"replay of {run.backend}", str(model or "replay"), playback, bool(run.has_real_tokens))


@dataclass(eq=False)
class _Playback:
    saved: list[Exchange]
    unplayed: list[Exchange]
    compare_tools: bool
    compare_results: bool

    def __call__(self, url_path: str, request: Any) -> tuple[int, Any]:
        number = len(self.saved) - len(self.unplayed) + 1
        if not self.unplayed:
            problem = (
                f"This is request {number}, and the saved run holds only {counted(len(self.saved), 'request')}. "
                "Call replay() again to start from the first."
            )
            raise keep_short(ReplayError(problem))
        # Concurrent requests are saved in the order in which they happened to be answered.
        in_any_order = any(exchange.is_concurrent for exchange in self.saved)
        for saved in self.unplayed if in_any_order else self.unplayed[:1]:
            if not self._difference(url_path, request, saved):
                self.unplayed.remove(saved)
                return saved.status, saved.response
        raise keep_short(ReplayError(f"Request {number} {self._difference(url_path, request, self.unplayed[0])}"))

    def _difference(self, url_path: str, request: Any, saved: Exchange) -> str:
        # Providers put the same API under different prefixes, so only the last word is compared.
        if url_path.rpartition("/")[2] != saved.url_path.rpartition("/")[2]:
            return f"went to {url_path}, and the saved one to {saved.url_path}."
        for index, (sent, kept) in enumerate(zip_longest(history_of(request), history_of(saved.request))):
            is_result = dig(sent, "role") == dig(kept, "role") == "tool"
            if is_result and not self.compare_results:
                sent = sent | {"content": kept.get("content")}
            if gist(sent) != gist(kept) and not stands_for(repr(gist(kept)), repr(gist(sent))):
                hint = _IF_RESULTS_VARY if is_result and self.compare_results else ""
                return f"differs from the saved run at messages[{index}].{_contrast(sent, kept)}{hint}"
        if bool(dig(request, "stream")) != bool(saved.request.get("stream")):
            return f"was saved with stream={bool(saved.request.get('stream'))}."
        tools = zip_longest(listed(dig(request, "tools")), listed(saved.request.get("tools")))
        for index, (sent, kept) in enumerate(tools if self.compare_tools else ()):
            if sent != kept and not stands_for(to_json(kept), to_json(sent)):
                return f"differs from the saved run at tools[{index}].{_contrast(sent, kept)}"
        return ""


def _contrast(sent: Any, kept: Any) -> str:
    sides = {"Sent: ": sent, "Saved:": kept}
    return "".join(f"\n{side} {'nothing' if part is None else shorten(part, 400)}" for side, part in sides.items())
