"""The one rule: each word of a question is filler, a word of the tool's schema, or a value of one clear parameter."""

import re
from itertools import groupby, pairwise
from typing import Any

from .prompt import Parameter, Tool
from .words import DAYS, JOINERS, NUMBER_WORDS, PREPOSITIONS, Token, meanings_of, stem, words_in, written

HERE = object()  # the user's own place, which another tool has to find
_ROLES = {"from": {"from", "source", "origin"}, "to": {"to", "target", "destination", "recipient", "language"}}
_PLAIN_NUMBER = re.compile(r"[a-z]|(first|second)?_?(num(ber)?s?|values?)?_?\d?|amount|numerator|denominator")
_TEXT_EDGES = {*PREPOSITIONS, *".?!:", "", "word", "text", "string", "phrase", "sentence", "please"}
_NAME_LINKS = set("de del da la new san los las sao buenos hong cape".split())  # each joins the word after it

Span = list[Token]  # tokens that stand side by side


class Reading:
    """What one clause gives one tool. `is_reply` says that the clause may be nothing but a value."""

    def __init__(self, tokens: Span, tool: Tool, is_reply: bool = False) -> None:
        self.tokens = tokens
        self.tool = tool
        self.is_reply = is_reply
        self._found: dict[Parameter, dict[int, Any]] = {}  # each value, by the place where it starts
        self._used: dict[Token, Parameter] = {}
        self._read_expression()
        for token in tokens:
            self._read_fixed_form(token)
        self._read_numbers()
        self._read_names()
        self._drop_unclear_lists()
        # Several values for one parameter mean several calls.
        self.values = {own: [found[at] for at in sorted(found)] for own, found in self._found.items()}
        self.said = tool.stems & meanings_of(token for token in tokens if token not in self._used)
        self.unknown = [written(run) for is_known, run in groupby(tokens, self._is_accounted_for) if not is_known]

    @property
    def missing(self) -> list[Parameter]:
        return [own for own in self.tool.required if own not in self.values]

    def _is_accounted_for(self, token: Token) -> bool:
        if token in self._used or token.is_filler:
            return True
        is_reversed = token.before.word in ("to", "into", "many") and token.stems & self.tool.sources
        return token.kind in ("word", "mark", "here") and bool(token.stems & self.tool.stems) and not is_reversed

    def _take(self, candidates: list[Parameter], value: Any, *span: Token) -> None:
        """A value is taken only if there is exactly one parameter that it can be meant for."""
        match candidates:
            case [parameter] if parameter.allows(value):
                self._found.setdefault(parameter, {})[span[0].at] = value
                self._used |= dict.fromkeys(span, parameter)

    def _read_expression(self) -> None:
        parts = [token for token in self.tokens if re.fullmatch(r"[-+*/^()]|-?[\d.]+", token.text)]
        if len(parts) > 2 and all(one.after is other for one, other in pairwise(parts)):
            self._take(self.tool.of_kind("expression"), written(parts), *parts)

    def _read_fixed_form(self, token: Token) -> None:
        """An option of an enum, a switch, or a value with a form of its own, such as a date."""
        if token in self._used:
            return
        found = {own: match for own in self.tool.parameters if (match := self._match(own, token))}
        without_role = [own for own in found if not own.words & (_ROLES["from"] | _ROLES["to"]) or len(found) == 1]
        if candidates := _labelled(list(found), token) or without_role:
            self._take(candidates, *found[candidates[0]])

    def _match(self, parameter: Parameter, token: Token) -> tuple[Any, *tuple[Token, ...]] | None:
        """The value that starts at this token, and then the tokens that give it."""
        for option in sorted(parameter.options, key=lambda option: -len(str(option))):
            wanted = list(map(stem, words_in(str(option))))
            span = self.tokens[token.at :][: len(wanted)]
            if wanted and [stem(other.word) for other in span] == wanted:
                return None if token.is_filler and token.word != "on" else (option, *span)
        if parameter.kind == "boolean" and token.word in ("on", "off") and parameter.is_required:
            return token.word == "on", token
        if parameter.kind == "boolean" and token.stems & parameter.named - self.tool.topics:
            return (False, token.before, token) if token.before.word in ("no", "without") else (True, token)
        if parameter.kind == "date" and token.word in DAYS and not re.search("YY|ISO", parameter.description):
            return None if "format" in parameter.schema else (token.text, token)
        is_free = token.can_be_a_value and not token.stems & self.tool.stems
        return (token.value, token) if is_free and re.fullmatch(parameter.form, token.value) else None

    def _read_numbers(self) -> None:
        parameters = self.tool.of_kind("number")
        numbers = [token for token in self.tokens if token.kind == "number" and token not in self._used]
        if len(parameters) == len(numbers) > 1 and all(_PLAIN_NUMBER.fullmatch(own.name) for own in parameters):
            first, second = numbers[:2]
            link = second.before.word
            if first.before.word != "by" and link != "into" and first.after is not second:  # or the order is in doubt
                for own, token in zip(parameters, numbers[::-1] if link == "from" else numbers, strict=True):
                    self._take([own], _number(token), token)
            return
        for token in numbers:
            self._take(self._counted_by(parameters, token), _number(token), token)

    def _counted_by(self, parameters: list[Parameter], number: Token) -> list[Parameter]:
        """A noun beside a number says what it counts, so "three dice" cannot be `sides`."""
        unit = number.after.after if number.after.word in ("-", "°", "degrees") else number.after
        label = number.before.before if number.label.word in ("of", "is") else number.label
        for noun in (label,) if unit in self._used else (unit, label):
            if noun.is_filler or noun.kind == "number":
                continue
            named = [own for own in parameters if noun.stems & own.named]
            if not named and noun is unit:
                named = [own for own in parameters if noun.stems & own.stems]
            if named:
                return named
            if noun.stems & self.tool.sources or (noun is label and [own.name for own in parameters] == ["id"]):
                return parameters
            if noun in (unit, number.label) and noun.can_be_a_value and not noun.stems & self.tool.verbs:
                return [own for own in parameters if own.words & {"count", "quantity"} and noun is unit]
        is_alone = len(self.tool.parameters) == 1 and label.word not in ("by", "from")
        return [own for own in parameters if is_alone or (len(parameters) == 1 and _PLAIN_NUMBER.fullmatch(own.name))]

    def _read_names(self) -> None:
        parameters = self.tool.of_kind("name", "place", "text")
        spans = self._name_spans()
        for span in spans:
            self._take_name(_labelled(parameters, span[0]), span)
        for span in spans:
            first = span[0]
            empty = [own for own in parameters if own not in self._found and own.is_required]
            texts = [own for own in empty if own.kind == "text" and first.kind == "quoted"]
            if first not in self._used and first.label.word != "from":
                self._take_name(parameters if len(parameters) == 1 else texts or empty, span)

    def _name_spans(self) -> list[Span]:
        """Each quotation, and each run of unknown words that are written alike."""
        spans: list[Span] = []
        for token in self.tokens:
            if token in self._used or not token.can_be_a_value or token.kind in ("number", "mark"):
                continue
            last = token.before
            follows = spans and last in spans[-1] and token.kind == last.kind == "word"
            is_alike = last.text[:1].isupper() == token.text[0].isupper() or {token.word, last.word} & _NAME_LINKS
            is_known = token.kind == "word" and self._is_accounted_for(token)
            if follows and is_alike and (not is_known or token.word == "city"):
                spans[-1].append(token)
            elif not is_known:
                spans.append([token])
        return spans

    def _take_name(self, candidates: list[Parameter], span: Span) -> None:
        first = span[0]
        text = re.sub(r"['’]s$", "", written(span))
        is_place = [own.kind for own in candidates] == ["place"]
        if first.kind == "quoted":
            self._take(candidates, first.value, first)
        elif first.kind == "here":
            self._take(candidates if is_place else [], HERE, first)
        elif candidates and self._is_clearly_a_value(candidates[0], span):
            self._take(candidates, text.title() if is_place and text.islower() else text, *span)

    def _is_clearly_a_value(self, parameter: Parameter, span: Span) -> bool:
        first = span[0]
        before = first.before
        after = span[-1].after
        if before.word in ("my", "your"):  # "my name" points to a value, and does not give it
            return False
        if first.word in self.tool.units and not parameter.stems & {"unit", "scal"}:
            return False
        others = sum(token.kind != "mark" for token in self.tokens) - len(span)
        is_bare = others == (0 if self.is_reply else 1)  # "Tokyo weather", or "Tokyo" when we have asked
        is_opening = before.word in ("", ".", "?", "!")
        if parameter.kind == "text":  # a word of filler next to it could be a part of it
            has_edges = all(not edge.is_filler or edge.word in _TEXT_EDGES for edge in (before, after))
            return has_edges and (is_bare or not is_opening)
        if not first.text[0].islower():
            return is_bare or not is_opening or written(span).endswith(("'s", "’s")) or after.word in JOINERS
        is_search = parameter.kind == "name" and self.tool.verbs & {"find", "search"}
        if len(span) > 1 + (first.word in _NAME_LINKS) and not is_search:
            return False
        if parameter.kind == "place":
            is_in_list = before.word in JOINERS and parameter in self._found
            return is_bare or is_in_list or before.word in ("in", "of", "from", "to", "about")
        return is_bare or (before.is_filler and not is_opening) or (before.word != "" and parameter.is_required)

    def _drop_unclear_lists(self) -> None:
        """ "Oslo and Lima" is a list. "Paris, Texas" may be one place, and two lists could be paired in any way."""
        lists = {own: sorted(found) for own, found in self._found.items() if len(found) > 1}
        for parameter, starts in lists.items():
            gaps = [JOINERS & {token.word for token in self.tokens[start:end]} for start, end in pairwise(starts)]
            ends_well = gaps[-1] != {","} or (len(gaps) > 1 and all(gap == {","} for gap in gaps))
            is_a_choice = "or" in gaps[-1] and not self.tool.is_harmless
            if not all(gaps) or not ends_well or len(lists) > 1 or is_a_choice:
                self._used = {token: own for token, own in self._used.items() if own is not parameter}


def _labelled(parameters: list[Parameter], token: Token) -> list[Parameter]:
    """Those that the word before a value names: "to Oslo" is a destination, and "20 USD" a source."""
    label = token.label
    role = "from" if label.kind == "number" else {"into": "to", "in": "to"}.get(label.word, label.word)
    places = [own for own in parameters if own.kind == "place" and label.word in ("in", "at", "near")]
    return places or [own for own in parameters if own.words & _ROLES.get(role, set()) or label.stems & own.named]


def _number(token: Token) -> float:
    if token.word in NUMBER_WORDS:
        return NUMBER_WORDS.index(token.word)
    digits = token.text.replace(",", "")
    return float(digits) if "." in digits else int(digits)
