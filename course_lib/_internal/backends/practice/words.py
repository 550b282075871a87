"""The English that the practice model has: word forms, filler and a few synonyms. It holds no facts."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

_TOKEN = re.compile(
    r"""(?:
        (?P<quoted>"[^"]+"|“[^”]+”|`[^`]+`|(?<!\w)'[^']+'(?!\w))
      | (?P<code>[\w.+-]+@[\w.-]*\w|https?://\S*[\w/]|\d{4}-\d\d-\d\d|\d\d?(?::\d\d)?\ ?[ap]m\b|\d\d?:\d\d)
      | (?P<number>(?<![\w)])-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15}|(?=\.\d))(?:\.\d{1,15})?(?!\d))
      | (?P<here>\b(?:where\ (?:i\ am|i['’]m|we\ are)|here(?!\ in\b)|my\ (?:city|location))\b)
      | (?P<filler>^\W*(?:hi|hello|hey)\b|\b(?:thank\ you|what\ was\ in|look\ up|right\ now|at\ the\ moment)\b
                   |\b(?:which\ one|tell\ me\ if|or\ not(?=\?))\b|(?<=\d)-(?=[a-z]))
      | (?P<word>(?:where\ am\ i|how\ (?:do|can|to)|how\ much)\b|(?:St\.\ )?\w+(?:[-'’./]\w+)*)
      | (?P<mark>\S)
    )\s*""",
    re.VERBOSE | re.IGNORECASE,
)

PREPOSITIONS = {"in", "at", "for", "of", "from", "to", "into", "about", "on", "near", "by", "with"}
JOINERS = {",", "and", "or", "&", "than", "vs", "versus"}
# Words that cannot change what a call should be.
FILLER = {*PREPOSITIONS, *JOINERS, *".?!;:#=°", "how much", "degrees"} | set(
    """
    a all also am an any are both bring can check compare could current currently describe do does find get give have
    here how i is it its just kindly know like list many me my need now number numbers ok okay outside phrase please
    see sentence should show so some string take tell text thanks that the then there today us want we what whats
    wear where which who word would you your
    """.split()
)
DAYS = set("today tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday".split())
# Words that do change it. They are never taken for a name, as any other unknown word can be.
RESERVED = {*DAYS, "how do", "how can", "how to", "where am i"} | set(
    """
    no not never dont cannot without except instead but if unless when why will was were be been did has had next
    first last later ago this tonight morning afternoon evening night week weekend month year forecast spring summer
    autumn winter january february march april may june july august september october november december
    """.split()
)
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()

# Words of a schema -> other words that a question may use for them
_SYNONYMS = {
    "weather temperature": "weather temperature temp cold colder hot hotter warm warmer",
    "weather": "rain raining rainy sunny cloudy windy snowing sky umbrella coat jacket report",
    "location": "where_am_i",
    "price cost": "price cost how_much",
    "stock": "left available",
    "order": "ordered",
    "add sum": "add sum plus +",
    "subtract": "minus -",
    "multiply": "multiplied times product * × x",
    "divide": "divided / ÷",
    "set turn switch": "set turn switch",
    "dollar usd": "dollar usd $",
    "dice": "die",
    "side": "sided",
    "count": "many",
}
# The subject of a tool -> the units in which it is measured. "In Celsius" stands where a place would, and is none.
UNITS = {
    "weather temperature forecast": "c f celsius centigrade fahrenheit kelvin metric imperial",
    "distance length height speed": "km kilometres kilometers metres meters miles feet inches mph metric imperial",
    "weight": "kg kilos kilograms grams pounds ounces",
    "price cost": "dollars euros yen pounds cents usd eur gbp jpy",
    "time duration": "seconds minutes hours days",
}


class Token:
    """A word, a number or a mark, which knows its neighbours. An empty one stands beyond each end of a text."""

    def __init__(self, kind: str = "filler", spaced: str = "", at: int = 0) -> None:
        self.at = at
        self.spaced = spaced  # with the space that follows it
        self.text = spaced.rstrip()
        self.value = self.text[1:-1] if kind == "quoted" else self.text
        self.word = _folded(self.text)  # in lower case, without accents or an ending such as 's
        self.kind = "number" if self.word in NUMBER_WORDS else kind  # a group of `_TOKEN`
        self.stems = _meanings("where am i" if kind == "here" else self.word)  # of the words that it can stand for
        self.is_filler = kind == "filler" or (self.word in FILLER and kind != "here")
        self.can_be_a_value = not self.is_filler and self.word not in RESERVED
        self.before = self.after = self

    @property
    def label(self) -> "Token":
        """The word that introduces a value."""
        return self.before.label if self.before.word in ("the", "a", "an", "#", ":", "=", "number") else self.before


def tokens_of(text: str) -> list[Token]:
    tokens = [Token(str(match.lastgroup), match[0], at) for at, match in enumerate(_TOKEN.finditer(text))]
    for one, other in pairwise([Token(), *tokens, Token()]):
        one.after = other
        other.before = one
    return tokens


def written(tokens: Iterable[Token]) -> str:
    return "".join(token.spaced for token in tokens).rstrip()


def meanings_of(tokens: Iterable[Token]) -> set[str]:
    return {word for token in tokens for word in token.stems}


def _folded(text: str) -> str:
    letters = "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
    return re.sub(r"['’](s|m|d|re|ve)$", "", re.sub(r"\w+n['’]t$", "not", letters.lower()))


def stem(word: str) -> str:
    """A past form keeps its ending, since "cancelled" gives no order to cancel."""
    return word if word == "times" else re.sub(r"(?<=\w{3})(es|e|(?<!s)s)$", "", re.sub(r"ies$", "y", word))


@lru_cache(maxsize=4096)
def _meanings(word: str) -> frozenset[str]:
    own = stem(word.replace(" ", "_"))
    meant = (key for key, others in _SYNONYMS.items() if own in map(stem, others.split()))
    return frozenset({own, *map(stem, " ".join(meant).split())})


def words_in(text: str) -> list[str]:
    """The words of a name such as `getWeather` or `get_weather`, or of a description."""
    return re.findall(r"[^\W_]+", _folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:1000])))


def stems_in(text: str) -> set[str]:
    return {stem(word) for word in words_in(text) if word not in FILLER and word not in ("no", "not", "never")}
