"""How old each pair is. Teams change their wording, links and staff, so recent replies count most."""

import numpy as np
from numpy.typing import NDArray

# A pair this many replies back counts half as much. Counting replies, not days, serves an app
# with ten reviews a month as well as one with a thousand, and files with no dates.
HALF_WEIGHT_AT = 150


def ages(count: int) -> NDArray[np.float32]:
    """For pairs that run oldest first: 0 for the newest, 1 at HALF_WEIGHT_AT, then ever slower."""
    return np.log2(1 + np.arange(count, dtype=np.float32)[::-1] / HALF_WEIGHT_AT)


def weights(count: int) -> NDArray[np.float32]:
    return np.exp2(-ages(count))
