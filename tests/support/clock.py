from contextlib import contextmanager
from datetime import datetime, timedelta
from unittest.mock import patch


@contextmanager
def shifted(**offset):
    """Run with vmem's clock moved, as in `shifted(days=2)`."""

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(**offset)

    with patch("vmem.model.clock.datetime", Shifted):
        yield
