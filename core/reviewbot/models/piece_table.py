"""The encoder's vector for each piece, read from its file a row at a time.

The table is 384 MB and a review needs a few dozen rows. Mapped, much of it soon becomes resident,
since the system maps far more than the row that was touched.
"""

import json
import threading
import weakref
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

NAME = "embeddings.word_embeddings.weight"


class PieceTable:
    def __init__(self, weights: Path, device: torch.device) -> None:
        """safetensors can only map a tensor or read all of it, so this finds the rows itself."""
        self.device, self.lock = device, threading.Lock()
        self.file = weights.open("rb", buffering=0)
        weakref.finalize(self, self.file.close)
        entry = json.loads(self.file.read(int.from_bytes(self.file.read(8), "little")))[NAME]
        self.start: int = self.file.tell() + entry["data_offsets"][0]
        self.width: int = entry["shape"][1]

    def __getitem__(self, pieces: Tensor) -> Tensor:
        distinct, places = np.unique(pieces.numpy(), return_inverse=True)
        rows = np.empty((len(distinct), self.width), np.float32)
        with self.lock:
            for piece, row in zip(distinct.tolist(), rows, strict=True):
                self.file.seek(self.start + piece * row.nbytes)
                self.file.readinto(row.data)
        return torch.from_numpy(rows[places]).to(self.device)
