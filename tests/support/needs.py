import os

import pytest


def unavailable(reason):
    """Skip a test whose model, server or host is absent. In CI everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
