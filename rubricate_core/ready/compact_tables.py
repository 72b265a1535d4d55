"""A table of unit vectors in four bits a number. Each column has its own sixteen levels."""

import numpy as np

_LEVELS = 16
_ROUNDS = 20
_ROWS_AT_ONCE = 1 << 13


def compress_table(table: np.ndarray) -> dict[str, np.ndarray]:
    """(rows, width) -> the `codes`, two to a byte, and the `levels` (width, 16), which Lloyd's method places."""
    codes, levels = np.empty(table.shape, np.uint8), np.empty((table.shape[1], _LEVELS), np.float16)
    for index, column in enumerate(table.T.astype(np.float32, order="C")):
        own = np.quantile(column, (np.arange(_LEVELS) + 0.5) / _LEVELS)
        for _ in range(_ROUNDS):
            nearest = np.searchsorted((own[1:] + own[:-1]) / 2, column)
            counts = np.bincount(nearest, minlength=_LEVELS)
            own = np.where(counts > 0, np.bincount(nearest, column, _LEVELS) / counts.clip(min=1), own)
        codes[:, index], levels[index] = nearest, own
    return {"codes": codes[:, ::2] * _LEVELS + codes[:, 1::2], "levels": levels}


def expand_table(codes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The rows that `codes` has, in half precision."""
    table, values = np.empty((len(codes), len(levels)), np.float16), levels.astype(np.float32)
    # For each pair of columns, the two numbers that each byte stands for.
    pairs = np.stack([values[::2].repeat(_LEVELS, 1), np.tile(values[1::2], _LEVELS)], axis=-1).view(np.uint64).ravel()
    offsets = _LEVELS**2 * np.arange(codes.shape[1])
    for start in range(0, len(codes), _ROWS_AT_ONCE):
        rows = pairs.take(codes[start : start + _ROWS_AT_ONCE] + offsets).view(np.float32)
        table[start : start + _ROWS_AT_ONCE] = rows / np.sqrt(np.einsum("rc,rc->r", rows, rows))[:, None]
    return table
