"""The type of NumPy's vectors. It has its own module so that using it does not import torch."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
