"""What known models were trained to find before a query and before a passage. Servers do not add it."""

import re

_SEARCH = "Represent this sentence for searching relevant passages: "
_INSTRUCTED = "Instruct: Given a task or question, retrieve the notes that help with it\nQuery:"
_BY_NAME = {
    r"nomic-embed-text": ("search_query: ", "search_document: "),
    r"embedding-?gemma": ("task: search result | query: ", "title: none | text: "),
    r"qwen3-embedding": (_INSTRUCTED, ""),
    r"\be5-.*instruct": (f"{_INSTRUCTED} ", ""),
    r"\be5-(small|base|large)": ("query: ", "passage: "),
    r"bge-(small|base|large)-zh": ("为这个句子生成表示以用于检索相关文章：", ""),
    r"bge-(small|base|large)-en|mxbai-embed-large": (_SEARCH, ""),
}


def known_prefixes(model: str) -> tuple[str, str]:
    name = model.lower().replace("_", "-")
    return next((pair for pattern, pair in _BY_NAME.items() if re.search(pattern, name)), ("", ""))
