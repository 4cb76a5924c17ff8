import random

import pytest

from vmem.errors import InvalidInputError
from vmem.text.cleaning import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_text_is_never_mistaken_for_another_encoding(encoding):
    rng = random.Random(1)
    for _ in range(150):
        text = "".join(rng.choices(" \n°<!-{éü部署迁移，。a1\x1b", k=rng.randrange(1, 12)))
        assert decode(text.encode(encoding), "It") == text


def test_bytes_that_are_not_text_are_refused_by_name():
    with pytest.raises(InvalidInputError, match="photo"):
        decode(b"\xff\xd8\xff\xe0\x00\x10JFIF\x80\xff", "photo")
