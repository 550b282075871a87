"""Which tools a question asks for."""

import re

from .prompt import Tool
from .reading import Reading
from .words import Token, stems_in

_BREAKS = {*".?!;,", "and", "then"}
_POLITE = re.compile(
    r"((hi|hello|hey|please|and|then|also|now|ok|[,.!]) )*"
    r"((can|could|would) you |(?P<wish>i (want|need|(would )?like) (you )?(to |a |my )))?(please )?"
)


def readings_of(tokens: list[Token], tools: list[Tool], is_forced: bool = False) -> list[Reading]:
    """A reading for each clause. One that has `unknown` words is the nearest miss, and must lead to no call."""
    whole = _best(tokens, tools, is_forced)
    if whole and not whole.unknown:
        return [whole]
    parts = [_best(clause, tools, is_forced) for clause in _clauses(tokens, tools)]
    return list(filter(None, parts if all(part and not part.missing for part in parts) else [whole]))


def _clauses(tokens: list[Token], tools: list[Tool]) -> list[list[Token]]:
    """Split a question where both sides name a tool, so that "Tokyo and Paris" stays whole."""
    topics = {word for tool in tools for word in tool.topics}
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        pieces += [[]] if token.word in _BREAKS else []
        pieces[-1].append(token)
    clauses = [pieces[0]]
    for piece in pieces[1:]:
        if all(any(token.stems & topics for token in part) for part in (clauses[-1], piece)):
            clauses.append([])
        clauses[-1] += piece
    return clauses


def _best(tokens: list[Token], tools: list[Tool], is_forced: bool) -> Reading | None:
    def rank(reading: Reading) -> tuple[int, ...]:
        said = reading.said
        named = stems_in(reading.tool.name)
        return bool(reading.unknown), -len(said & named), len([*reading.unknown, *reading.missing]), len(named - said)

    stems = {word for token in tokens for word in token.stems}
    near = [tool for tool in tools if is_forced or tool.topics & stems or tool.of_kind("expression")]
    readings = (Reading(tokens, tool) for tool in near)
    fitting = sorted((reading for reading in readings if is_forced or _is_asked_for(reading)), key=rank)
    if len(fitting) > 1 and rank(fitting[0]) == rank(fitting[1]) and not (fitting[0].unknown or fitting[0].missing):
        return None  # two tools fit equally well
    return fitting[0] if fitting else None


def _is_asked_for(reading: Reading) -> bool:
    """A lookup needs one of its words. Any other tool may change something, so it needs its verb."""
    tool = reading.tool
    said = reading.said
    if tool.is_harmless or tool.of_kind("expression"):
        return bool(said & tool.topics or any(own.kind == "expression" for own in reading.values))
    if not tool.acts:
        return bool(said & tool.verbs) and (len(said) > 1 or stems_in(tool.name) <= said or not tool.of_kind("number"))
    opening = next(_POLITE.finditer(" ".join(token.word for token in reading.tokens)))  # it may be empty
    if opening["wish"] and len(said & tool.topics - stems_in(tool.name)) > 1:
        return True  # "I want my money back" is in the words of the description
    return any(token.stems & tool.verbs for token in reading.tokens[opening[0].count(" ") :][:1])
