"""Writing systems that put no spaces between words."""

import re

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def count_tokens(text: str) -> int:
    """An estimate that needs no tokenizer: four ASCII characters, or one of any other kind, to a token."""
    ascii_length = len(_NOT_ASCII.sub("", text))
    return len(text) - ascii_length + (ascii_length + 3) // 4
