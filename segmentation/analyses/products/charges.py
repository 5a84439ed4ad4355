"""Postage, fees and adjustments stand among the products of an export, and are nothing to recommend."""

import re

import numpy as np
from numpy.typing import NDArray

_CHARGES = (
    "post|postage|shipping|carriage|freight|delivery|handling|packing|fee|charge|surcharge|commission|discount|coupon|"
    "voucher|adjust|adjustment|manual|rounding|tax|vat|tip|gratuity|refund|deposit|insurance|sample|misc|miscellaneous|"
    "versand|versandkosten|porto|rabatt|gutschein|gebühr|pfand|livraison|frais|remise|envío|envio|gastos|descuento|"
    "frete|desconto|spedizione|sconto|verzendkosten|korting|wysyłka|dostawa|rabat|frakt"
)
_FILLERS = (
    "and|of|for|de|di|port|bad|debt|bank|card|payment|service|transaction|processing|order|cost|standard|express|"
    "priority|economy|flat|rate|free|local|international|next|same|day|extra|additional|online|dotcom|amazon|paypal|"
    "ups|dhl|fedex|usps|protection|sales|code|p"
)
# Every word must belong: a postage scale and a carriage clock are products.
_WORD = rf"(?:(?:{_CHARGES})s?|{_FILLERS})\b[\W\d]*"
_CHARGE = re.compile(
    rf"(?=.*\b(?:{_CHARGES})s?\b)[\W\d]*(?:{_WORD}){{1,6}}|\w+ (?:fees?|commission|surcharge|postage)", re.IGNORECASE
)


def goods(names: list[str]) -> NDArray[np.bool_]:
    """Which of these names are real products.

    >>> goods(["Mug", "Postage scale", "POSTAGE", "Next Day Carriage", "Adjust bad debt", ""]).tolist()
    [True, True, False, False, False, False]
    """
    return np.array([bool(name) and not _CHARGE.fullmatch(name) for name in names], bool)
