import pandas as pd
import pytest
from hypothesis import settings

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Remembered choices never come from, or go to, the real user's folder."""
    monkeypatch.setenv("SEGMENTATION_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("SEGMENTATION_TOKEN", raising=False)


@pytest.fixture(scope="session")
def shop():
    """The sample order history at K=3."""
    return segmentation.segment(SAMPLE_ORDERS, k=3)


@pytest.fixture(scope="session")
def rfm_sample():
    return segmentation.segment(SAMPLE_RFM)


@pytest.fixture(scope="session")
def read_csv():
    """Reads one of our CSV files with every cell as text."""
    return lambda path: pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
