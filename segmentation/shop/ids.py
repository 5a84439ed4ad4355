"""Finding customers by their ids."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ids: TypeAlias = pd.Series | pd.Index | pa.Array | pa.ChunkedArray


def positions(ids: Ids, among: Ids) -> NDArray[np.int32]:
    """Each id's row, or -1. On text this is many times faster than pandas' `isin` and `get_indexer`.

    >>> positions(pd.Series(["b", "c"]), pd.Series(["a", "b"])).tolist()
    [1, -1]
    """
    wanted, known = (pa.array(each) if isinstance(each, pd.Series | pd.Index) else each for each in (ids, among))
    return pc.index_in(wanted.cast(pa.large_string()), known.cast(pa.large_string())).fill_null(-1).to_numpy()
