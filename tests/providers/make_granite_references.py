"""Writes granite_references.json. Run it in an environment of its own that has sentence-transformers."""

import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"

# Each text is a list of (part, repeats), which keeps the long ones short in the file.
TEXTS = {
    "english": [("Run the migrations before restarting the billing workers.", 1)],
    "one word": [("pnpm", 1)],
    "empty": [("", 1)],
    "chinese": [("发布之前必须先在预发环境跑完回归测试。", 1)],
    "mixed scripts": [("登录接口用 JWT，过期时间是15分钟（见 auth/session.py）", 1)],
    "accents and widths": [("Größe prüfen, cafe\u0301 ﬁle, ＡＰＩ ①, Проверка, テスト", 1)],
    "python": [("def retry(fn, *, times=3):\n    for _ in range(times):\n        yield fn()\n", 1)],
    "shell": [("git log --format='%h %s' | grep -E '^[0-9a-f]{7}' > /dev/null 2>&1", 1)],
    "emoji": [("Shipped 🚀🎉 thanks 👩‍💻", 1)],
    "unknown characters": [("glyphs 𓀀𓀁 and \ue000 and 𠜎 are rare", 1)],
    "odd whitespace": [("  tabs\tand\r\n\r\nbreaks\u00a0no-break\u3000wide\u200bzero   ", 1)],
    "too long": [("The cache is warmed at night. ", 50), ("Refunds need a second approval. ", 100)],
    "too long in chinese": [("缓存在夜间预热。", 60), ("退款需要二次审批。", 200)],
}

if __name__ == "__main__":
    model = SentenceTransformer(MODEL, revision=REVISION, device="cpu").float()
    lines = []
    for name, parts in TEXTS.items():
        vector = model.encode("".join(part * repeats for part, repeats in parts), normalize_embeddings=True)
        reference = {"name": name, "parts": parts, "vector": [round(float(x) * 10_000) for x in vector]}
        lines.append(json.dumps(reference, separators=(",", ":")))
    output = Path(__file__).with_name("granite_references.json")
    output.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
