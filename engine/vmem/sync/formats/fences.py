"""Tells the lines of fenced code from the prose around them."""

import re

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*\Z)|~{3,})(.*)", re.DOTALL)


class Fences:
    def __init__(self) -> None:
        self.open = ""
        """The marks that opened the block which the last line left open."""

    def is_code(self, line: str) -> bool:
        """Give it each line in turn. The fences themselves count as code."""
        fence = _FENCE.match(line)
        if not fence:
            return bool(self.open)
        if not self.open:
            self.open = fence[1]
        elif fence[1].startswith(self.open) and not fence[2].strip():
            self.open = ""
        return True
