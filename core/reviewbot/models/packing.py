"""Leaves a batch's padding out of the layers that take each token by itself."""

from torch import Tensor


class Packing:
    """`real` is (batch, length), and false on padding."""

    def __init__(self, real: Tensor) -> None:
        self.shape = real.shape
        self.cells = None if real.all() else real.flatten().nonzero()[:, 0]

    def pack(self, grid: Tensor) -> Tensor:
        """(batch, length, width) to (real tokens, width)."""
        rows = grid.flatten(0, 1)
        return rows if self.cells is None else rows.index_select(0, self.cells)

    def spread(self, rows: Tensor) -> Tensor:
        """The inverse, with zeros for padding."""
        if self.cells is not None:
            rows = rows.new_zeros(self.shape.numel(), rows.shape[1]).index_copy_(
                0, self.cells, rows
            )
        return rows.view(*self.shape, -1)
