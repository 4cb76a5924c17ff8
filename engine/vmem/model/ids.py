"""Ids are 32 hexadecimal digits. People see and type a prefix."""

import hashlib
import os

SHORT_ID_LENGTH = 8
MIN_PREFIX_LENGTH = 4


def new_id() -> str:
    return os.urandom(16).hex()


def digest(*parts: str) -> str:
    """An id that is the same on every machine for the same parts."""
    joined = "\0".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=16).hexdigest()


def short_id(full_id: str) -> str:
    return full_id[:SHORT_ID_LENGTH]
