"""Which tools a question asks for."""

import re

from .prompt import Tool
from .reading import Reading
from .words import meanings_of, tokens_of

_BREAKS = {*".?!;,", "and", "then"}
_POLITE = re.compile(
    r"((hi|hello|hey|please|and|then|also|now|ok|[,.!]) )*"
    r"((can|could|would) you |(?P<wish>i (want|need|(would )?like) (you )?(to |a |my )))?(please )?"
)


def readings_of(question: str, tools: list[Tool], is_forced: bool = False) -> list[Reading]:
    """A reading for each clause. One that has `unknown` words is the nearest miss, and must lead to no call."""
    whole = _best(question, tools, is_forced)
    if whole and not whole.unknown:
        return [whole]
    parts = [_best(clause, tools, is_forced) for clause in _clauses(question, tools)]
    return list(filter(None, parts if all(part and not part.missing for part in parts) else [whole]))


def _clauses(question: str, tools: list[Tool]) -> list[str]:
    """Split a question where both sides name a tool, so that "Tokyo and Paris" stays whole."""
    topics = {word for tool in tools for word in tool.topics}
    pieces = [""]
    for token in tokens_of(question):
        if token.word in _BREAKS:
            pieces.append("")
        pieces[-1] += token.spaced
    clauses = [""]
    for piece in pieces:
        if all(meanings_of(tokens_of(part)) & topics for part in (clauses[-1], piece)):
            clauses.append("")
        clauses[-1] += piece
    return clauses


def _best(clause: str, tools: list[Tool], is_forced: bool) -> Reading | None:
    tokens = tokens_of(clause)
    said = meanings_of(tokens)
    readings = [
        Reading(tokens, tool) for tool in tools if is_forced or tool.topics & said or tool.of_kind("expression")
    ]
    fitting = sorted(readings if is_forced else filter(_is_asked_for, readings), key=_rank)
    match fitting:
        case [best, second, *_] if _rank(best) == _rank(second) and not (best.unknown or best.missing):
            return None  # two tools fit equally well
    return fitting[0] if fitting else None


def _rank(reading: Reading) -> tuple[int, ...]:
    said = reading.said
    named = reading.tool.named
    return bool(reading.unknown), -len(said & named), len(reading.unknown) + len(reading.missing), len(named - said)


def _is_asked_for(reading: Reading) -> bool:
    """A lookup needs one of its words. Any other tool may change something, so it needs its verb."""
    tool = reading.tool
    said = reading.said
    if tool.is_harmless or tool.of_kind("expression"):
        return bool(said & tool.topics or any(own.kind == "expression" for own in reading.values))
    if not tool.acts:
        return bool(said & tool.verbs) and (len(said) > 1 or tool.named <= said or not tool.of_kind("number"))
    opening = next(_POLITE.finditer(" ".join(token.word for token in reading.tokens)))  # it may be empty
    if opening["wish"] and len(said & tool.topics - tool.named) > 1:
        return True  # "I want my money back" is in the words of the description
    return bool(meanings_of(reading.tokens[opening[0].count(" ") :][:1]) & tool.verbs)
