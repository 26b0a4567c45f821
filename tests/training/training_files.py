"""Runs `xworld train`, and reads its curves."""

import csv
import json

from helpers import XWORLD, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

QUICK = ["--steps=60k", "--set=max_frames=400"]


def train(*flags, **kwargs):
    return json.loads(run(XWORLD, "train", "--json", *flags, **kwargs).stdout)["runs"]


def curve_of(folder):
    with (folder / "progress.csv").open() as file:
        return list(csv.DictReader(file))


def events_of(folder, tag):
    events = EventAccumulator(str(folder / "events"), {"scalars": 0}, purge_orphaned_data=False)
    return [(each.step, each.value) for each in events.Reload().Scalars(tag)]
