"""The receipt's reasons, as the ends of sentences."""

from segmentation.common.formatting import quoted
from segmentation.intake.orders import counting, loading
from segmentation.shop.filters import FILTERED
from segmentation.shop.receipt import BROKEN

_BECAUSE = {
    counting.NO_CUSTOMER: "no customer is named",
    counting.NO_DATE: "the date is blank",
    counting.NO_AMOUNT: "the amount is blank",
    counting.NO_CURRENCY: "no currency is named",
    counting.FUTURE: "the date is in the future",
    counting.REPEATED: "another file has the same orders",
    counting.PASTED: "they were pasted in twice",
    counting.WRONG_DATE: "the date was taken for a mistake",
    counting.WRONG_AMOUNT: "the amount was taken for a mistake",
    counting.NOT_A_CUSTOMER: "the id is not one customer's",
    loading.BAD_DATE: "the date cannot be read",
    loading.BAD_AMOUNT: "the amount cannot be read",
    BROKEN: "the cells do not fit the columns",
}


def because(reason: str) -> str:
    """
    >>> because("No customer"), because("Status: void"), because("Left out by your filter on Country")
    ('because no customer is named', 'because the status is “void”', 'because of your filter on Country')
    """
    title, _, value = reason.partition(": ")
    if reason.startswith(FILTERED):
        return f"because of your filter{reason.removeprefix(FILTERED)}"
    if reason.startswith(counting.OTHER_CURRENCY):
        return f"because the money is in {'another currency' if value == 'other' else value}"
    if title == "Status":
        return "because of the status" if value == "other" else f"because the status is {quoted(value)}"
    return f"because {_BECAUSE[reason]}" if reason in _BECAUSE else f"under {quoted(reason)}"
