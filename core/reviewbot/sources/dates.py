"""Reads a file's dates, and refuses to guess which number is the day, the month or the year."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from enum import IntEnum

# Such as 03/02/2024 or 24-03-15.
NUMERIC_DATE = re.compile(r"(?<![\w/.:-])(\d\d?)(\. ?|[/ -])(\d\d?)\2(\d{4}|\d\d)(?![\d:])")
SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}([.,]\d+)?")
UNIX_TIME = re.compile(r"(\d{10}(?:\d{3}){0,3})(?:[.,]\d+)?")  # seconds to nanoseconds
# JavaScript writes "GMT+0200 (Central European Summer Time)". dateutil reverses such a sign.
ZONE_LABELS = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\s*\([^()]*\)$")
# Hours from UTC. CST and IST are missing because each names several zones.
ZONES = {
    **{"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4, "BRT": -3},
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
FIRST_YEAR = 2008  # both stores opened then


class Order(IntEnum):
    MONTH_FIRST = 0
    DAY_FIRST = 1
    YEAR_FIRST = 2


class UnknownZone(ValueError):
    """The date has a time zone's name that gives no offset."""


def milliseconds(value: str, order: Callable[[], int] = lambda: Order.MONTH_FIRST) -> int | None:
    """Return the time since 1970. `order` is asked for the file's `Order` only if it matters."""
    if not value:
        return None
    if unix := UNIX_TIME.fullmatch(value):
        return int(unix[1].ljust(13, "0")[:13])
    if SPREADSHEET_DAYS.fullmatch(value):
        days = float(value.replace(",", ".")) - 25_569  # they count from 1899-12-30
        return round(days * 86_400) * 1000
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        moment = _parse(value, order)
    if not 2000 <= moment.year < 2200:  # such as a date with no year
        raise ValueError(f"{value} is no review's date")
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def order_of(values: Iterable[str], years_ahead: int = 0) -> tuple[Order, str]:
    """Return the order that fits all of a file's dates, and a warning if that is not proven.

    Raises ValueError if none fits, or if several are about as likely.
    """
    years = range(FIRST_YEAR, datetime.now(UTC).year + years_ahead + 1)
    distinct = {found[0]: found for found in filter(None, map(_numeric_date, values))}
    readings = {text: _readings(found, years) for text, found in distinct.items()}
    possible = set(Order)
    for text, days in readings.items():
        if days and not (possible := possible & days.keys()):
            raise ValueError(f"the date {text} has its numbers in another order than those above")
    warning = ""
    for text, days in readings.items():
        different = {days[order] for order in possible if order in days}
        if len(different) < 2:
            continue
        if len({days[order] for order in possible - {Order.YEAR_FIRST}}) > 1:
            raise ValueError(f"the date {text} could have the day or the month first")
        first, last = days[Order.YEAR_FIRST], days[min(possible)]
        if "-" in text:
            raise ValueError(f"the date {text} could be {first} or {last}")
        # With slashes or dots, few countries put a short year first.
        warning = warning or f"dates such as {text} were read as {last}, not as {first}"
    return min(possible), warning


def _numeric_date(value: str) -> re.Match[str] | None:
    found = NUMERIC_DATE.search(value)
    is_time = found and re.search(r"\d{4}", value[: found.start()])  # as in 2024-03-15 10.11.12
    return None if is_time else found


def _readings(found: re.Match[str], years: range) -> dict[Order, date]:
    """Return the day that a numeric date means in each order that is possible for it."""
    days = {}
    for order in Order:
        with suppress(ValueError):
            days[order] = _day(found, order)
    days = {order: day for order, day in days.items() if day.year in years} or days
    if "." in found[2] and len(days) > 1:
        days.pop(Order.MONTH_FIRST, None)  # no country writes that with dots
    return days


def _day(found: re.Match[str], order: int) -> date:
    first, second, third = int(found[1]), int(found[3]), int(found[4])
    if order == Order.YEAR_FIRST:
        return date(2000 + first, second, third)
    year = 2000 + third if third < 100 else third
    return date(year, second, first) if order == Order.DAY_FIRST else date(year, first, second)


def _parse(value: str, order: Callable[[], int]) -> datetime:
    from dateutil import parser  # slow to import

    if re.fullmatch(r"\d{6}", value):
        raise ValueError(f"{value} could have the day, the month or the year first")
    if found := _numeric_date(value):
        value = value.replace(found[0], _day(found, order()).isoformat(), 1)
    # A fixed default keeps a partial date from changing with the day of the import.
    default = datetime(1970, 1, 1, tzinfo=UTC)
    return parser.parse(ZONE_LABELS.sub(" ", value), default=default, tzinfos=_offset)


def _offset(zone: str | None, seconds: int | None) -> int:
    if seconds is not None or not zone:
        return seconds or 0
    if zone not in ZONES:
        raise UnknownZone(f"the time zone {zone} is not clear; write its offset, such as +05:30")
    return ZONES[zone] * 3600
