"""The one rule: each word of a question is filler, a word of the tool's schema, or a value of one clear parameter."""

import re
from itertools import groupby, pairwise
from typing import Any

from .prompt import Parameter, Tool
from .words import DAYS, JOINERS, NUMBER_WORDS, PREPOSITIONS, RESERVED, Token, stem, stems_in, words_in

HERE = object()  # the user's own place, which another tool has to find
_ROLES = {"from": {"from", "source", "origin"}, "to": {"to", "target", "destination", "recipient", "language"}}
_PLAIN_NUMBER = re.compile(r"[a-z]|(first|second)?_?(num(ber)?s?|values?)?_?\d?|amount|numerator|denominator")
_COUNTS = {"count", "quantity"}
_TEXT_EDGES = {*PREPOSITIONS, *".?!:", "", "word", "text", "string", "phrase", "sentence", "please"}
_NAME_LINKS = set("de del da la new san los las sao buenos hong cape".split())  # each joins the word after it


class Reading:
    """What one clause gives one tool. `is_reply` says that the clause may be nothing but a value."""

    def __init__(self, tokens: list[Token], tool: Tool, is_reply: bool = False) -> None:
        self.tokens = tokens
        self.tool = tool
        self.is_reply = is_reply
        self.values: dict[Parameter, list[Any]] = {}  # several values for one parameter mean several calls
        self._spans: dict[Parameter, list[range]] = {}
        self._used: set[int] = set()
        self._read_expression()
        for at in range(len(tokens)):
            self._read_fixed_form(at)
        self._read_numbers()
        self._read_names()
        self._drop_unclear_lists()
        spare = [token for at, token in enumerate(tokens) if at not in self._used]
        self.said = tool.stems & {word for token in spare for word in token.stems}
        runs = groupby(range(len(tokens)), self._is_accounted_for)
        self.unknown = [self._text(list(run)) for is_known, run in runs if not is_known]
        self.missing = [own for own in tool.parameters if own.is_required and own not in self.values]

    def _token(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else Token()

    def _before(self, at: int) -> Token:
        """The word that introduces a value."""
        is_skipped = self._token(at - 1).word in ("the", "a", "an", "#", ":", "=", "number")
        return self._before(at - 1) if is_skipped else self._token(at - 1)

    def _text(self, span: range | list[int]) -> str:
        tokens = [self.tokens[at] for at in span]
        text = tokens[0].text
        for token in tokens[1:]:
            text = text.ljust(token.start - tokens[0].start) + token.text
        return text

    def _is_accounted_for(self, at: int) -> bool:
        token = self.tokens[at]
        if at in self._used or token.is_filler:
            return True
        is_reversed = self._token(at - 1).word in ("to", "into", "many") and token.stems & self.tool.sources
        return token.kind in ("word", "mark", "here") and bool(token.stems & self.tool.stems) and not is_reversed

    def _take(self, candidates: list[Parameter], value: Any, span: range) -> None:
        """A value is taken only if there is exactly one parameter that it can be meant for."""
        if len(candidates) == 1 and _obeys_schema(value, candidates[0]):
            spans = self._spans.setdefault(candidates[0], [])
            place = sum(other.start < span.start for other in spans)
            spans.insert(place, span)
            self.values.setdefault(candidates[0], []).insert(place, value)
            self._used.update(span)

    def _labelled(self, parameters: list[Parameter], at: int) -> list[Parameter]:
        """Those that the word before a value names: "to Oslo" is a destination, and "20 USD" a source."""
        before = self._before(at)
        role = "from" if before.kind == "number" else {"into": "to", "in": "to"}.get(before.word, before.word)
        places = [own for own in parameters if own.kind == "place" and before.word in ("in", "at", "near")]
        role_words = _ROLES.get(role, set())
        named = [own for own in parameters if own.words & role_words or before.stems & stems_in(own.name)]
        return places or named

    def _read_expression(self) -> None:
        parts = [at for at, token in enumerate(self.tokens) if re.fullmatch(r"[-+*/^()]|-?[\d.]+", token.text)]
        if len(parts) > 2 and parts[-1] - parts[0] == len(parts) - 1:
            self._take(self.tool.of_kind("expression"), self._text(parts), range(parts[0], parts[-1] + 1))

    def _read_fixed_form(self, at: int) -> None:
        """An option of an enum, a switch, or a value with a form of its own, such as a date."""
        if at in self._used:
            return
        found = {}
        for parameter in self.tool.parameters:
            if match := self._match(parameter, at):
                found[parameter] = match
        without_role = [own for own in found if not own.words & (_ROLES["from"] | _ROLES["to"]) or len(found) == 1]
        if candidates := self._labelled(list(found), at) or without_role:
            self._take(candidates, *found[candidates[0]])

    def _match(self, parameter: Parameter, at: int) -> tuple[Any, range] | None:
        token = self.tokens[at]
        one = range(at, at + 1)
        for option in sorted(parameter.options, key=lambda option: -len(str(option))):
            wanted = [stem(word) for word in words_in(str(option))]
            if wanted and [stem(other.word) for other in self.tokens[at : at + len(wanted)]] == wanted:
                return None if token.is_filler and token.word != "on" else (option, range(at, at + len(wanted)))
        if parameter.kind == "boolean" and token.word in ("on", "off") and parameter.is_required:
            return token.word == "on", one
        if parameter.kind == "boolean" and token.stems & stems_in(parameter.name) - self.tool.topics:
            is_refused = self._token(at - 1).word in ("no", "without")
            return not is_refused, range(at - is_refused, at + 1)
        if parameter.kind == "date" and token.word in DAYS and not re.search("YY|ISO", parameter.description):
            return None if "format" in parameter.schema else (token.text, one)
        text = token.text[1:-1] if token.kind == "quoted" else token.text
        is_free = not token.is_filler and not token.stems & self.tool.stems and token.word not in RESERVED
        return (text, one) if is_free and re.fullmatch(parameter.form, text) else None

    def _read_numbers(self) -> None:
        parameters = self.tool.of_kind("number")
        places = [at for at, token in enumerate(self.tokens) if token.kind == "number" and at not in self._used]
        if len(parameters) == len(places) > 1 and all(_PLAIN_NUMBER.fullmatch(own.name) for own in parameters):
            lead, link = (self._token(at - 1).word for at in places[:2])
            if lead != "by" and link != "into" and places[1] > places[0] + 1:  # or else their order is in doubt
                for own, at in zip(parameters, places[::-1] if link == "from" else places, strict=True):
                    self._take([own], _number(self.tokens[at]), range(at, at + 1))
            return
        for at in places:
            self._take(self._counted_by(parameters, at), _number(self.tokens[at]), range(at, at + 1))

    def _counted_by(self, parameters: list[Parameter], at: int) -> list[Parameter]:
        """A noun beside a number says what it counts, so "three dice" cannot be `sides`."""
        unit_at = at + 2 if self._token(at + 1).word in ("-", "°", "degrees") else at + 1
        unit = Token() if unit_at in self._used else self._token(unit_at)
        label = self._token(at - 2) if self._before(at).word in ("of", "is") else self._before(at)
        for noun, is_adjacent in ((unit, True), (label, label is self._before(at))):
            if noun.is_filler or noun.kind == "number":
                continue
            named = [own for own in parameters if noun.stems & stems_in(own.name)]
            if not named and noun is unit:
                named = [own for own in parameters if noun.stems & own.stems]
            if named:
                return named
            if noun.stems & self.tool.sources or (noun is label and [own.name for own in parameters] == ["id"]):
                return parameters
            if is_adjacent and not noun.stems & self.tool.verbs and noun.word not in RESERVED:
                return [own for own in parameters if own.words & _COUNTS and noun is unit]
        is_alone = len(self.tool.parameters) == 1 and label.word not in ("by", "from")
        return [own for own in parameters if is_alone or (len(parameters) == 1 and _PLAIN_NUMBER.fullmatch(own.name))]

    def _read_names(self) -> None:
        parameters = self.tool.of_kind("name", "place", "text")
        spans = self._name_spans()
        for span in spans:
            self._take_name(self._labelled(parameters, span[0]), span)
        for span in (span for span in spans if span[0] not in self._used):
            empty = [own for own in parameters if own not in self.values and own.is_required]
            texts = [own for own in empty if own.kind == "text" and self.tokens[span[0]].kind == "quoted"]
            if self._before(span[0]).word != "from":
                self._take_name(parameters if len(parameters) == 1 else texts or empty, span)

    def _name_spans(self) -> list[range]:
        """Each quotation, and each run of unknown words that are written alike."""
        spans: list[range] = []
        for at, token in enumerate(self.tokens):
            if at in self._used or token.is_filler or token.word in RESERVED or token.kind in ("number", "mark"):
                continue
            last = self._token(at - 1)
            is_capital = token.text[0].isupper()
            follows = bool(spans) and spans[-1].stop == at and token.kind == last.kind == "word"
            is_alike = last.text[:1].isupper() == is_capital or bool({token.word, last.word} & _NAME_LINKS)
            is_known = token.kind == "word" and self._is_accounted_for(at)
            if follows and is_alike and (not is_known or token.word == "city"):
                spans[-1] = range(spans[-1].start, at + 1)
            elif not is_known:
                spans.append(range(at, at + 1))
        return spans

    def _take_name(self, candidates: list[Parameter], span: range) -> None:
        first = self.tokens[span[0]]
        text = re.sub(r"['’]s$", "", self._text(span))
        is_place = [own.kind for own in candidates] == ["place"]
        if first.kind == "quoted":
            self._take(candidates, first.text[1:-1], span)
        elif first.kind == "here":
            self._take(candidates if is_place else [], HERE, span)
        elif candidates and self._is_clearly_a_value(candidates[0], span):
            self._take(candidates, text.title() if is_place and text.islower() else text, span)

    def _is_clearly_a_value(self, parameter: Parameter, span: range) -> bool:
        first = self.tokens[span[0]]
        before = self._token(span[0] - 1)
        after = self._token(span.stop)
        if before.word in ("my", "your"):  # "my name" points to a value, and does not give it
            return False
        if first.word in self.tool.units and not parameter.stems & {"unit", "scal"}:
            return False
        others = [token for at, token in enumerate(self.tokens) if at not in span and token.kind != "mark"]
        is_bare = len(others) == (0 if self.is_reply else 1)  # "Tokyo weather", or "Tokyo" when we have asked
        is_opening = before.word in ("", ".", "?", "!")
        if parameter.kind == "text":  # a word of filler next to it could be a part of it
            has_edges = all(not edge.is_filler or edge.word in _TEXT_EDGES for edge in (before, after))
            return has_edges and (is_bare or not is_opening)
        if not first.text[0].islower():
            return is_bare or not is_opening or self._text(span).endswith(("'s", "’s")) or after.word in JOINERS
        is_search = parameter.kind == "name" and bool(self.tool.verbs & {"find", "search"})
        if len(span) > 1 + (first.word in _NAME_LINKS) and not is_search:
            return False
        if parameter.kind == "place":
            is_in_list = before.word in JOINERS and parameter in self.values
            return is_bare or is_in_list or before.word in ("in", "of", "from", "to", "about")
        return is_bare or (before.is_filler and not is_opening) or bool(before.stems and parameter.is_required)

    def _drop_unclear_lists(self) -> None:
        """ "Oslo and Lima" is a list. "Paris, Texas" may be one place, and two lists could be paired in any way."""
        lists = [spans for spans in self._spans.values() if len(spans) > 1]
        for spans in lists:
            between = [self.tokens[one.stop : other.start] for one, other in pairwise(spans)]
            gaps = [JOINERS.intersection(token.word for token in tokens) for tokens in between]
            ends_well = gaps[-1] != {","} or (len(gaps) > 1 and all(gap == {","} for gap in gaps))
            is_a_choice = "or" in gaps[-1] and not self.tool.is_harmless
            if not all(gaps) or not ends_well or len(lists) > 1 or is_a_choice:
                self._used.difference_update(*spans)


def _number(token: Token) -> float:
    if token.word in NUMBER_WORDS:
        return NUMBER_WORDS.index(token.word)
    digits = token.text.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def _obeys_schema(value: Any, parameter: Parameter) -> bool:
    schema = parameter.schema
    if parameter.kind != "number":
        return not {"pattern", "minLength", "maxLength"} & schema.keys()  # the rules do not test these
    is_whole = isinstance(value, int) or "integer" not in str(schema.get("type"))
    is_inside = schema.get("exclusiveMinimum", value - 1) < value < schema.get("exclusiveMaximum", value + 1)
    return bool(is_whole and is_inside and schema.get("minimum", value) <= value <= schema.get("maximum", value))
