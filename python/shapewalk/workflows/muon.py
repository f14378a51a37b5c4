"""The Muon optimiser (Jordan et al., 2024). PyTorch's works in bfloat16, which CPUs emulate."""

from collections.abc import Sequence

import torch

MOMENTUM = 0.95


class Muon:
    """Steps each matrix along its momentum, with every singular value made equal."""

    def __init__(self, matrices: Sequence[torch.Tensor], weight_decay: float) -> None:
        self._matrices, self._weight_decay = matrices, weight_decay
        self._momenta = [torch.zeros_like(matrix) for matrix in matrices]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = matrix.grad.lerp(momentum, MOMENTUM)
            values, vectors = torch.linalg.eigh(update @ update.T)
            roots = (values.clamp(min=0) + 1e-5 * values.sum() + 1e-30).rsqrt()
            size = 0.2 * matrix.shape[1] ** 0.5  # That of Adam's steps
            whitening = vectors * roots @ vectors.T
            matrix.addmm_(whitening, update, beta=1 - rate * self._weight_decay, alpha=-rate * size)
