"""Recognises prompts such as "thanks, go on", which call for no note in any project."""

import re
from functools import cache

from vmem.text.terms import query_terms

_SMALL_TALK = """
    thank you | thanks a lot | okay | ok great | yes | yep, sure | no | nope | cool | nice work | perfect
    sounds good | fine by me | go ahead | carry on | keep going | proceed | continue please | next | done
    hello | hi there | hey | good morning | bye | sorry, my mistake | never mind | hold on, wait | stop that
    try it again | got it | right, that works | lgtm | hmm | really? | are you sure? | do it
    谢谢你 | 多谢 | 好 | 好的 | 嗯嗯 | 行 | 可以 | 对 | 不对 | 不用了 | 继续吧 | 接着做 | 下一步 | 你好 | 再见
    辛苦了 | 明白了 | 没问题 | 等一下 | 再试一次 | 就这样吧 | 算了 | 你确定吗 | 收到
"""

_GOING_ON = re.compile(r"continu|resum|carry on|keep going|继续|接着", re.IGNORECASE)


def is_small_talk(prompt: str) -> bool:
    return len(prompt) < 200 and _small_talk_terms(prompt.isascii()).issuperset(query_terms(prompt))


def is_courtesy(prompt: str) -> bool:
    """Tell whether it is small talk that does not even ask for earlier work to go on."""
    return is_small_talk(prompt) and not _GOING_ON.search(prompt)


@cache
def _small_talk_terms(ascii_only: bool) -> frozenset[str]:
    """Leaving out the Chinese spares an English prompt the slow start of the wider tokenizer."""
    words = (word for word in _SMALL_TALK.split() if word != "|" and (word.isascii() or not ascii_only))
    return frozenset(term for word in words for term in query_terms(word))
