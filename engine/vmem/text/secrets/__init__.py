"""Takes credentials and <private> spans out of text.

A wrong match destroys what someone wrote, so a value goes only if its format gives it away, or if its
context names a secret and it is no placeholder, reference or ordinary word.
"""

from vmem.text.secrets.names import is_secret_name
from vmem.text.secrets.private import unclosed_notice
from vmem.text.secrets.scanner import Removed, redact, redact_under, redacted_ends
from vmem.text.secrets.urls import without_password

__all__ = [
    "Removed",
    "is_secret_name",
    "redact",
    "redact_under",
    "redacted_ends",
    "unclosed_notice",
    "without_password",
]
