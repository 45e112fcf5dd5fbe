"""How old each pair is. Teams change their wording, links and staff, so recent replies count most.

Age counts replies, not days. That serves an app with ten reviews a month as well as one with a
thousand, and files with no dates.
"""

import numpy as np
from numpy.typing import NDArray


def ages(count: int, unit: int = 150) -> NDArray[np.float32]:
    """For pairs that run oldest first: 0 for the newest, 1 at `unit` replies back, then slower."""
    return np.log2(1 + np.arange(count, dtype=np.float32)[::-1] / unit)
