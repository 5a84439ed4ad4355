"""Where the bundled assets and samples are: inside the package once installed, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
SAMPLE_ORDERS = _ROOT / "data" / "sample_orders.csv"
SAMPLE_CAMPAIGN = _ROOT / "data" / "sample_holdout.csv"
SAMPLE_RFM = _ROOT / "data" / "sample_rfm.csv"
