"""The sample shop's one finished campaign, which is as invented as its orders."""

from datetime import date
from functools import cache

from segmentation.campaigns.records import Record, pack
from segmentation.campaigns.results.holdout_file import read_people
from segmentation.common.resources import SAMPLE_CAMPAIGN


@cache
def sample_record() -> Record:
    people = pack(read_people(SAMPLE_CAMPAIGN))
    return Record("Autumn offer (invented)", date(2025, 10, 1), people, cost=400, invented=True)
