"""The training loop of the part network."""

import os
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from shapewalk.errors import InputError
from shapewalk.network import layout
from shapewalk.network.weights import read_weights, write_weights
from shapewalk.workflows.muon import Muon
from shapewalk.workflows.train_network.losses import losses
from shapewalk.workflows.train_network.material import Material
from shapewalk.workflows.train_network.model import Network

LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.04
WARM_STEPS, COOLING_SHARE = 100, 0.7
AVERAGE_STEPS, AVERAGE_GAIN = 10, 0.06  # The saved weights are a running mean of recent ones.
REPORT_STEPS = 500

Batch = dict[str, torch.Tensor]


class Trainer:
    """A network, and its optimisers: Muon for the hidden layers' weights, and Adam for the rest."""

    def __init__(self) -> None:
        self.network = Network()
        matrices = [w for name, w in self.network.weights.items() if name in self.network.norms]
        others = [p for p in self.network.parameters() if all(p is not m for m in matrices)]
        self._muon = Muon(matrices, WEIGHT_DECAY)
        self._adam = torch.optim.Adam(others, LEARNING_RATE, betas=(0.9, 0.99), fused=True)
        self.average: dict[str, np.ndarray] = {}
        self.steps = 0

    def step(self, batch: Batch, total_steps: int) -> dict[str, float]:
        self.steps += 1
        terms = losses(self.network(inputs_of(batch)), batch)
        self.network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10, foreach=True)
        cooling = (1 - self.steps / total_steps) / COOLING_SHARE + 0.005
        rate = LEARNING_RATE * min(self.steps / WARM_STEPS, cooling, 1)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._muon.step(rate)
        if self.steps % AVERAGE_STEPS == 0 or self.steps == total_steps:
            gain = max(AVERAGE_GAIN, min(10 * AVERAGE_STEPS / self.steps, 1))
            for name, now in self.network.arrays().items():
                self.average[name] = (1 - gain) * self.average.get(name, now) + gain * now
        return {name: term.item() for name, term in terms.items()}


class _Batches(IterableDataset):
    def __init__(self, material: Material, seed: int) -> None:
        self._material, self._seed = material, seed

    def __iter__(self) -> Iterator[Mapping[str, np.ndarray]]:
        return self._material.batches(np.random.default_rng(self._seed))


def batches(material: Material, seed: int) -> Iterator[Batch]:
    """Made in a process of their own."""
    return iter(DataLoader(_Batches(material, seed), None, num_workers=1, prefetch_factor=8))


def inputs_of(batch: Batch) -> torch.Tensor:
    crops, plates = (batch[name].flatten(0, 1).numpy() for name in ("crop", "plate"))
    return torch.from_numpy(layout.network_input(crops, plates)).unflatten(
        0, (-1, layout.CROP_HEIGHT)
    )


def train_network(
    material: Material,
    out: str | os.PathLike[str],
    *,
    steps: int,
    seed: int,
    start: str | os.PathLike[str] | None = None,
) -> Iterator[tuple[int, dict[str, float]]]:
    """Train, from random weights or from the model `start`.

    Now and then, save to `out` and yield the step and the mean of each loss.
    """
    torch.manual_seed(seed)
    trainer, history = Trainer(), []
    saved = read_weights(start) if start else None
    if saved and saved.layers != layout.LAYERS:
        raise InputError(f"{start} has other layers than today's network, so it can't be resumed.")
    stream = batches(material, seed)
    if saved:
        trainer.network.resume(saved.arrays, torch.cat([inputs_of(next(stream)) for _ in range(8)]))
    for step in range(1, steps + 1):
        history.append(trainer.step(next(stream), steps))
        if step % REPORT_STEPS == 0 or step == steps:
            write_weights(out, layout.LAYERS, trainer.average)
            yield step, {name: float(np.mean([h[name] for h in history])) for name in history[0]}
            history.clear()
