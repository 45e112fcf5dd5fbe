"""Reads a file's dates, and refuses to guess between day-first and month-first."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dateutil import parser

TWO_SMALL_NUMBERS = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(\.\d+)?")
UNIX_TIME = re.compile(r"\d{10}(\d{3})?")


def day_first(values: Iterable[str]) -> bool:
    """The order that the file's dates prove. Raises ValueError if it matters and is unproven."""
    dates = [found for value in values if (found := TWO_SMALL_NUMBERS.match(value))]
    days_lead = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    months_lead = any(int(date[3]) > 12 for date in dates)
    unclear = [date for date in dates if int(date[1]) != int(date[3])]
    if unclear and days_lead == months_lead:
        raise ValueError(f"the date {unclear[0][0]} could have the day or the month first")
    return days_lead


def milliseconds(value: str, days_lead: bool) -> int | None:
    if not value:
        return None
    if UNIX_TIME.fullmatch(value):
        return int(value.ljust(13, "0"))
    if SPREADSHEET_DAYS.fullmatch(value):
        return round((float(value) - 25_569) * 86_400) * 1000  # they count from 1899-12-30
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        # A fixed default keeps a partial date from changing with the day of the import.
        moment = parser.parse(
            value,
            default=datetime(1970, 1, 1, tzinfo=UTC),
            dayfirst=days_lead and bool(TWO_SMALL_NUMBERS.match(value)),
        )
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
