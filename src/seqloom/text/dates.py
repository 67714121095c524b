"""The pairs of the dates task."""

from collections.abc import Iterator
from datetime import date

# Spelled out, because strftime's depend on the locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def date_pairs(first: date, last: date) -> Iterator[tuple[str, str]]:
    """("31-04-26", "26/Apr/2031") for each day, both ends included."""
    for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)):
        yield day.isoformat()[2:], f"{day.day:02}/{_MONTHS[day.month - 1]}/{day.year:04}"
