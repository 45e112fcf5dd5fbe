"""Reads a file's dates, and refuses to guess between day-first and month-first."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

TWO_SMALL_NUMBERS = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(\.\d+)?")
UNIX_TIME = re.compile(r"\d{10}(\d{3})?")


def day_first(values: Iterable[str]) -> bool:
    """The order that the file's dates prove. Raises ValueError if it matters and is unproven."""
    days_lead, months_lead, unclear = False, False, ""
    for date in filter(None, map(TWO_SMALL_NUMBERS.match, values)):
        days_lead |= int(date[1]) > 12 or date[2] == "."
        months_lead |= int(date[3]) > 12
        unclear = unclear or date[0] * (int(date[1]) != int(date[3]))
    if unclear and days_lead == months_lead:
        raise ValueError(f"the date {unclear} could have the day or the month first")
    return days_lead


def milliseconds(value: str, days_lead: Callable[[], bool]) -> int | None:
    """`days_lead` is asked only for a date that needs it."""
    if not value:
        return None
    if UNIX_TIME.fullmatch(value):
        return int(value.ljust(13, "0"))
    if SPREADSHEET_DAYS.fullmatch(value):
        return round((float(value) - 25_569) * 86_400) * 1000  # they count from 1899-12-30
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        from dateutil import parser  # slow to import

        # A fixed default keeps a partial date from changing with the day of the import.
        moment = parser.parse(
            value,
            default=datetime(1970, 1, 1, tzinfo=UTC),
            dayfirst=bool(TWO_SMALL_NUMBERS.match(value)) and days_lead(),
        )
    if not 2000 <= moment.year < 2200:  # such as a date with no year
        raise ValueError(f"{value} is no review's date")
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
