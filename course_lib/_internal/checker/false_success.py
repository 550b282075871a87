"""Tell whether the result of a call that failed, or never ran, reads as a success.

No rule can judge every wording. So a result is faulted only when each of its words is known here.
"""

import re

from .tools import Toolkit

_NO_FAILURE = r"""\b((with )?no|without) (errors?|problems?)\b|\berror["']?: (null|none|false)"""
_WORDS_WITHOUT_BAD_NEWS = set(
    "ok okay done success successful successfully succeeded complete completed finished approved true fine good "
    "all set went well status result data output content message the tool call function action it is was has been "
    "ran executed null none i have and for user your now".split()
)


def passes_for_success(content: str, toolkit: Toolkit) -> bool:
    text = re.sub(toolkit.success_words, "", re.sub(_NO_FAILURE, "", content.lower()))
    if re.match(r"(success|done)[!.]", text):  # after that, the verb of a tool's name can only say that it ran
        text = re.sub("|".join(rf"\b{name.split('_')[0]}\w*" for name in toolkit.functions), "", text)
    words = re.findall(r"\w+|[^\x00-\x7f]", text)
    is_another_result = any(run.mark in content for run in toolkit.runs)
    return is_another_result or set(words) <= _WORDS_WITHOUT_BAD_NEWS
