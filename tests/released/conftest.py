from datetime import UTC, datetime

import pytest

from tests.released import observe, stores
from tests.support.clock import shifted


@pytest.fixture(autouse=True)
def root(tmp_path):
    """The folder of the project and the stores, an hour after the release wrote them."""
    stores.clone_project(tmp_path)
    with shifted(seconds=(observe.MADE_AT - datetime.now(UTC)).total_seconds() + 3600):
        yield tmp_path
