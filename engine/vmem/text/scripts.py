"""Writing systems that put no spaces between words."""

import re

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
SOUTHEAST_ASIAN = (
    "\u0e00-\u0eff\u0f00-\u0fff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\ua980-\ua9df"
)
"""Thai, Lao, Tibetan, Burmese, Khmer, Tai and Javanese, whose letters are not words by themselves."""
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def count_tokens(text: str) -> int:
    """Estimate tokens with no tokenizer: four ASCII characters, or one of any other kind, to a token."""
    ascii_length = len(_NOT_ASCII.sub("", text))
    return len(text) - ascii_length + (ascii_length + 3) // 4
