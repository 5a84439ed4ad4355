"""The few numbers that turn a customer's past purchases into a forecast."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from segmentation.errors import SegmentationError

HORIZON, SHORTEST, LONGEST = 90, 30, 365

# The constraints are checked when a model file is opened.
Shape = Annotated[float, Field(ge=1e-6, le=1e8)]


@dataclass(frozen=True)
class Buying:
    """MBG/NBD. Customers' daily rates are Gamma(r, alpha), and their chances to leave after a purchase Beta(a, b)."""

    r: Shape
    alpha: Shape
    a: Shape
    b: Shape


@dataclass(frozen=True)
class Spending:
    """Gamma-Gamma. A purchase is Gamma(p, nu), and the customers' nu is Gamma(q, gamma). Only `gamma` is money."""

    p: Shape
    q: Annotated[float, Field(gt=1, le=1e8)]
    gamma: Annotated[float, Field(ge=0, le=1e30)]


@dataclass(frozen=True)
class Season:
    """What the same days brought a year earlier, over what was forecast for them."""

    purchases: Shape = 1.0
    spend: Shape = 1.0


@dataclass(frozen=True)
class ForecastModel:
    horizon: Annotated[int, Field(ge=SHORTEST, le=LONGEST)]
    fitted_on: date
    buying: Buying
    spending: Spending | None
    """None where the orders have no amounts."""
    shop_gap: Shape
    """The repeat buyers' median days between purchases."""
    season: Season | None = None


def check_horizon(horizon: int) -> int:
    if not SHORTEST <= horizon <= LONGEST:
        raise SegmentationError(f"The horizon must be from {SHORTEST} to {LONGEST} days, not {horizon}.")
    return horizon
