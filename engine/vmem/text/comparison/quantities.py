"""Numbers with their units, so that `one minute`, `60s` and `六十秒` are equal."""

import re
from typing import NamedTuple

_SCALES: dict[str, dict[float, str]] = {
    "time": {
        0.001: "ms millisecond 毫秒",
        1: "s sec second 秒钟 秒",
        60: "min minute 分钟",
        3600: "h hr hour 小时",
        86_400: "d day 天",
        604_800: "week 周 星期",
        2_592_000: "month 月",
        31_536_000: "year 年",
    },
    "size": {1: "byte 字节", 2**10: "kb kib", 2**20: "mb mib 兆", 2**30: "gb gib", 2**40: "tb tib"},
    "share": {1: "% percent"},
    "clock": {1: "am pm 点"},
    "count": {1: "times 次 个 条 位 人 名 行 张 份 台 层", 1000: "k thousand", 10**6: "million"},
}
_UNITS = {
    unit: (dimension, scale)
    for dimension, scales in _SCALES.items()
    for scale, units in scales.items()
    for unit in units.split()
}
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty sixty"
_SPELLED = dict(zip(_NUMERALS.split(), (*range(13), 15, 20, 30, 60), strict=True))
_CHINESE_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2}
_CHINESE_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_NEARLY = 0.025
"""A year is not quite twelve of the months above, nor a gigabyte a thousand megabytes."""


def _any_of(words: list[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_LATIN_UNIT = f"(?i:{_any_of([unit for unit in _UNITS if unit.isascii()])})s?(?![A-Za-z0-9])"
_CHINESE_UNIT = f"个?(?:{_any_of([unit for unit in _UNITS if not unit.isascii()])})"
_DIGITS = r"\d{1,18}+(?:(?:,\d{3}(?!\d)|[.:/-]\d{1,9}+){1,6}+)?"
PATTERN = (
    rf"(?P<amount>v?{_DIGITS}(?: ?[万亿])?|(?i:{_any_of(list(_SPELLED))})\b"
    rf"|(?i:an?)(?= (?:hour|day|week|month|year)\b)"
    rf"|(?:半|[零一二两三四五六七八九十百千万]{{1,9}})(?={_CHINESE_UNIT}))"
    rf"(?:[ -]?(?P<unit>{_LATIN_UNIT}|{_CHINESE_UNIT})|(?:st|nd|rd|th|px|x)?(?![A-Za-z0-9_]))"
)


class Quantity(NamedTuple):
    dimension: str
    value: float | None
    """None for a version or a date, which only `digits` describes."""
    digits: str
    scale: float
    shown: str

    def equals(self, other: "Quantity") -> bool:
        if self.dimension == other.dimension == "count":
            short, long = sorted((self.digits, other.digits), key=len)
            if long.startswith(f"{short}.") and short != "0":  # Python 3.12.1 is a Python 3.12.
                return True
            if "." in short:  # Python 3.1 is not Python 3.10.
                return short == long
        if self.value is None or other.value is None:
            return self.digits == other.digits
        slack = _NEARLY * self.value if self.scale != other.scale else 0
        return self.dimension == other.dimension and abs(self.value - other.value) <= slack


def read_quantity(amount: str, unit: str | None, shown: str) -> Quantity:
    amount = amount.lower().removeprefix("v").replace(",", "")
    name = (unit or "").lower()
    dimension, scale = (
        _UNITS.get(name) or _UNITS.get(name.removesuffix("s").removeprefix("个")) or ("count", 1)
    )
    if dimension == "clock" or re.fullmatch(r"\d\d?:\d\d", amount):
        hour, _, minute = amount.partition(":")
        # On a twelve-hour dial, since 下午三点 and 15:00 are one time.
        minutes = (_value(hour) or 0) % 12 * 60 + (_value(minute or "0") or 0)
        return Quantity("clock", minutes, amount, scale, shown)
    value = _value(amount)
    return Quantity(dimension, None if value is None else value * scale, amount, scale, shown)


def _value(amount: str) -> float | None:
    if amount in _SPELLED:
        return _SPELLED[amount]
    if amount in ("a", "an", "半"):
        return 0.5 if amount == "半" else 1
    if not amount[0].isdecimal():
        return _chinese_value(amount)
    try:
        return float(amount.rstrip("万亿")) * _CHINESE_POWERS.get(amount[-1], 1)
    except ValueError:
        return None


def _chinese_value(numeral: str) -> int:
    total = digit = 0
    for character in numeral:
        if character in _CHINESE_DIGITS:
            digit = _CHINESE_DIGITS[character]
        elif character == "万":
            total, digit = (total + digit or 1) * _CHINESE_POWERS[character], 0
        else:
            total, digit = total + (digit or 1) * _CHINESE_POWERS[character], 0
    return total + digit
