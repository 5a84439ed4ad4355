"""Where one customer stands in their segment, as a sentence."""

from segmentation.analyses.customers.membership import Placement
from segmentation.common.formatting import percent
from segmentation.segments.model import Model

_NEAR_BORDER = 0.2


def placement(model: Model, placed: Placement) -> str:
    own, other = model.names[placed.segment], model.names[placed.runner_up]
    if placed.depth < _NEAR_BORDER:
        return f"Near the border: a small change would make them “{other}”, the next nearest segment."
    if placed.depth >= 1:
        return f"Deep inside “{own}”: farther from the next nearest segment, “{other}”, than its centre is."
    return (
        f"Inside “{own}”, {percent(1 - placed.depth)} of the way from its centre to the border with “{other}”, "
        "the next nearest segment."
    )
