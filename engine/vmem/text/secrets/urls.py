import re
from urllib.parse import unquote

from vmem.text.secrets.scanner import redact


def without_password(message: str, url: str) -> str:
    """Take the URL's password out of a message, and each piece of it, since a parser may quote only one."""
    passwords = re.findall(r"://[^:/]*:(.*)@", url) + re.findall(r"password\s*=\s*('[^']*'|[^&\s]+)", url)
    pieces = {
        piece for whole in passwords for piece in (whole, unquote(whole), *re.split(r"[@/:?#&' ]", whole))
    }
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        message = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", message)
    return redact(message)
