"""Results as pandas's DataFrames. Their columns are those of the CSV files in a run's folder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from xworld import _messages as pb

if TYPE_CHECKING:
    from pandas import DataFrame
else:
    DataFrame: TypeAlias = Any

__all__ = ["DataFrame", "endings", "fields", "make", "physics", "stacked", "totals"]

_UNCHANGED = pb.EpisodeRecord.Physics(gravity=1, power=1, grip=1, road_width=1)


def _pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError('to_pandas() needs pandas: pip install "xworld[pandas]"') from error
    return pandas


def make(data: dict[str, Any] | list[dict[str, Any]]) -> DataFrame:
    """It takes columns, where a single value stands for a column of it, or else rows."""
    return _pandas().DataFrame(data)


def stacked(parts: Sequence[tuple[dict[str, Any], DataFrame]]) -> DataFrame:
    """Puts DataFrames below each other, each with first columns that say which it was."""
    labelled = [make(labels | dict(frame.items())) for labels, frame in parts]
    return _pandas().concat(labelled, ignore_index=True) if parts else make({})


def fields(messages: Sequence[Any], *names: str, prefix: str = "") -> dict[str, Any]:
    return {prefix + name: np.array([getattr(each, name) for each in messages]) for name in names}


def endings(records: Sequence[Any]) -> list[str]:
    return [pb.Ending.Name(record.ending).lower() for record in records]


def physics(records: Sequence[pb.EpisodeRecord]) -> dict[str, Any]:
    drawn = [each.physics if each.HasField("physics") else _UNCHANGED for each in records]
    return fields(drawn, *_UNCHANGED.DESCRIPTOR.fields_by_name)


def totals(records: Sequence[Any]) -> dict[str, Any]:
    """Gives no columns for a run that was stored without totals."""
    if not all(record.HasField("totals") for record in records):
        return {}
    names = pb.Totals.DESCRIPTOR.fields_by_name
    return fields([record.totals for record in records], *names, prefix="total_")
