"""The type of NumPy's vectors. It stands apart so that naming it does not import torch."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
