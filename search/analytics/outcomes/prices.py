"""A court's price index table, which adjusts past amounts for inflation."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from pydantic import BaseModel, Field

from precedentes_core.errors import InvalidInput, Unreadable
from precedentes_core.legal.rule_files import load_rules
from precedentes_core.legal.values import Conventions, get_currency_code, parse_amount, parse_date
from precedentes_core.messages import Message
from precedentes_core.stores.user_data import UserDataRecord, build_kind_query, get_user_data

PRICE_INDEX_KEY = "price_index"
MAX_ROWS = 40_000  # a century of days
MIN_CONSECUTIVE_RATIO = 0.75  # between consecutive rows; a lower ratio indicates monthly rates, not levels

_MONTH = re.compile(r"(\d\d?|[^\W\d]{3,9}\.?)(?: de |[-/. ])(\d{4}|\d\d)")
_YEAR_AND_MONTH = re.compile(r"(\d{4})(?:[-/.](\d\d?)|(\d\d))?")


class Adjustment(BaseModel):
    factor: float = Field(description="The index table's last value, divided by its value at `since`.")
    since: datetime.date = Field(description="The date of the index row that was used.")
    complete: bool = Field(description="False if the ruling is undated or older than the table.")


class PriceIndex(BaseModel):
    series: dict[str, list[tuple[datetime.date, float]]] = {}  # by currency, oldest first

    def get_last_date(self, currency: str) -> datetime.date | None:
        return self.series[currency][-1][0] if currency in self.series else None

    def get_adjustment(self, currency: str, day: datetime.date | None) -> Adjustment | None:
        """Return the inflation adjustment from `day` to the last row, or None without a `currency` series.

        A `day` before the series uses its first row, and None uses its last. Dropping those amounts instead
        would let a rising index lower the estimates.
        """
        if (rows := self.series.get(currency)) is None:
            return None
        row_count = bisect_right(rows, day, key=lambda row: row[0]) if day else len(rows)
        since, level = rows[max(row_count - 1, 0)]
        return Adjustment(factor=rows[-1][1] / level, since=since, complete=bool(day and row_count))


def iter_adjustment_warnings(adjustments: Iterable[Adjustment | None]) -> Iterator[Message]:
    if count := sum(not adjustment.complete for adjustment in adjustments if adjustment):
        yield Message(
            "amounts_not_adjusted",
            "Amounts not fully adjusted because the index table lacks their date: {count}.",
            count=count,
        )


def load_price_index(collection: str) -> PriceIndex:
    record = get_user_data(collection).get_row(PRICE_INDEX_KEY)
    return PriceIndex.model_validate(record.data if record else {})


def set_price_index(collection: str, content: bytes, name: str, author: str | None = None) -> PriceIndex:
    index = read_price_index(content, name)
    get_user_data(collection).put_rows(
        [
            UserDataRecord(
                key=PRICE_INDEX_KEY, kind=PRICE_INDEX_KEY, data=index.model_dump(mode="json"), author=author
            )
        ]
    )
    return index


def remove_price_index(collection: str) -> None:
    get_user_data(collection).delete_rows(build_kind_query(PRICE_INDEX_KEY))


def read_price_index(content: bytes, name: str) -> PriceIndex:
    """Parse and validate the price index table in `content`.

    One invalid row rejects the whole table, because a gap would misprice every amount that falls in it.
    """
    # lazy: loads spreadsheet libraries, which estimates do not need
    from precedentes_core.formats.table_reader import read_table

    rows = list(read_table(content, name, load_rules("outcomes")["index_columns"], ("date", "index")))
    if not 2 <= len(rows) <= MAX_ROWS:
        raise Unreadable(
            "price_index_row_count_invalid",
            "{file_name} must have from 2 to {max_rows:,} rows under its header.",
            file_name=name,
            max_rows=MAX_ROWS,
        )
    conventions = Conventions.from_monthly_series([(row["date"], row["index"]) for row in rows])
    series: dict[str, dict[datetime.date, float]] = {}
    for row in rows:
        try:
            if row.fault:
                raise InvalidInput(row.fault)
            day, (value, _) = (
                _parse_period_start(row["date"], conventions),
                parse_amount(row["index"], conventions),
            )
            if not (currency := get_currency_code(row["currency"] or "BRL")):
                raise InvalidInput(
                    "price_index_currency_unknown",
                    "The currency is not known. Write a code such as BRL, or leave it empty.",
                )
            if series.setdefault(currency, {}).setdefault(day, value) != value:
                raise InvalidInput(
                    "price_index_date_duplicate", "An earlier line gives this date another value."
                )
        except InvalidInput as error:
            raise Unreadable(
                "import_line_invalid",
                "{file_name} was not imported. Line {line}: {cause}",
                file_name=name,
                line=row.line,
                cause=error,
            ) from None
    index = PriceIndex(series={currency: sorted(values.items()) for currency, values in series.items()})
    if not all(_is_price_level([value for _, value in values]) for values in index.series.values()):
        raise Unreadable(
            "price_index_not_cumulative",
            "{file_name} was not imported: its values do not rise like a price level. Give the accumulated "
            "index number, not monthly rates or factors to multiply by.",
            file_name=name,
        )
    return index


def normalize_currency(spelling: str) -> str:
    return get_currency_code(spelling) or spelling.upper()


def _parse_period_start(cell: str, conventions: Conventions) -> datetime.date:
    """Return the first day of the day, month or year in `cell`."""
    if match := _YEAR_AND_MONTH.fullmatch(cell):
        return parse_date(f"{match[1]}-{match[2] or match[3] or 1}-1")
    if match := _MONTH.fullmatch(cell):
        return parse_date(f"1/{match[1]}/{match[2]}")
    return parse_date(cell, conventions)


def _is_price_level(values: list[float]) -> bool:
    has_no_sharp_drop = all(
        later >= MIN_CONSECUTIVE_RATIO * earlier > 0 for earlier, later in pairwise(values)
    )
    return has_no_sharp_drop and values[-1] >= values[0] > 0
