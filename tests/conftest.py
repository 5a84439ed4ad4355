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


@pytest.hookimpl(optionalhook=True)
def pytest_setup_options():
    import os
    import shutil

    from selenium.webdriver import ChromeOptions

    # With no driver on PATH, Selenium fetches one by itself.
    if driver := shutil.which("chromedriver"):
        os.environ |= {"SE_CHROMEDRIVER": driver, "SE_OFFLINE": "true"}
    os.environ["SE_AVOID_STATS"] = "true"
    options = ChromeOptions()
    flags = ["headless=new", "use-angle=swiftshader", "enable-unsafe-swiftshader", "disable-background-networking"]
    for flag in flags + (["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    return options
