"""Tells the names that hold a secret from those that only mention one."""

from vmem.text.secrets.patterns import has, regex

CHINESE_NOUNS = "密码|密碼|口令|密钥|秘钥|密鑰|金鑰|私钥|令牌|授权码"
STAGE = "(?:_(?:prod|production|staging|dev|test|live|old|new|value|base))?"
_SECRET_NAME = (
    rf"(?:password|passwd|pass_?phrase|passcode|secret|token|credentials?|{CHINESE_NOUNS}"
    r"|(?:^|_)(?:pwd|authorization|cookie)"
    r"|(?:^|(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|store|default)_?)pass"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|app|auth|subscription)_?key"
    rf"){STAGE}$"
)
_HARMLESS_NAME = (
    r"^(?:has|is|use|no|needs?|requires?|show|hide|allow|with|include|max|min|num|public)_"
    r"|(?:^|_)(?:[be]os|pad|unk|sep|cls|mask|stop|start|end|next|page|continuation|cancellation|design|per)"
    r"_token$"
)


def is_secret_name(name: str) -> bool:
    """Whether a key such as `password` or `apiKey` holds a secret itself, unlike `token_limit`."""
    words = regex("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\0-\x7f]+").findall(name)
    joined = "_".join(words).lower()
    return has(_SECRET_NAME, joined) and not has(_HARMLESS_NAME, joined)
