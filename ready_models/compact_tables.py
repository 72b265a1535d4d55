"""A table of unit vectors in four bits a number. Each column has its own sixteen levels."""

import torch

_LEVELS = 16
_ROUNDS = 20


def compress_table(table: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """(rows, width) -> the codes, two to a byte, and the levels (width, 16), which Lloyd's method places."""
    columns = table.T.contiguous()
    levels = columns.quantile((torch.arange(_LEVELS) + 0.5) / _LEVELS, dim=1).T.contiguous()
    for _ in range(_ROUNDS):
        codes = torch.searchsorted((levels[:, 1:] + levels[:, :-1]) / 2, columns)
        levels = levels.scatter_reduce(1, codes, columns, "mean", include_self=False)
    codes = codes.T.to(torch.uint8)
    return (codes[:, ::2] * _LEVELS + codes[:, 1::2]).contiguous(), levels.half()


def expand_table(codes: torch.Tensor, levels: torch.Tensor) -> torch.Tensor:
    """The table in half precision."""
    table = torch.empty(len(codes), len(levels), dtype=torch.float16)
    for part, own in zip(table.split(1 << 14), codes.split(1 << 14), strict=True):
        unpacked = torch.stack([own // _LEVELS, own % _LEVELS], dim=-1).flatten(1).long()
        part.copy_(torch.nn.functional.normalize(levels.float().T.gather(0, unpacked), dim=-1))
    return table
