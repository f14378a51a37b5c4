"""The lifter in PyTorch, its losses, and the loop that trains it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from shapewalk.models import read_model, write_model
from shapewalk.reconstruction import lifter
from shapewalk.reconstruction.sight import FEATURES, mirrored_features
from shapewalk.reconstruction.skeleton import ARMS, TO_BONES
from shapewalk.workflows.muon import Muon

WIDTH, BATCH = 128, 24
LEARNING_RATE, WEIGHT_DECAY, WARM_STEPS, COOLING_SHARE = 4e-3, 0.05, 50, 0.7
MIN_SAMPLES = 36  # Some examples are cut as short as this, as some tracks are.
REPORT_STEPS = 250

# Gait is measured from the legs, so arms count less.
JOINT_WEIGHTS = torch.ones(len(TO_BONES))
JOINT_WEIGHTS[ARMS[:, 1:].ravel()] = 0.3


class Lifter(nn.Module):
    """The twin of `lifter.forward`."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(FEATURES, WIDTH)
        self.taps = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in lifter.DILATIONS)
        self.mixes = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in lifter.DILATIONS)
        self.last = nn.Linear(WIDTH, len(lifter.OUTPUT_UNITS))
        nn.init.zeros_(self.last.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        state, count = self.first(inputs), inputs.shape[1]
        for step, taps, mix in zip(lifter.DILATIONS, self.taps, self.mixes, strict=True):
            normed = functional.layer_norm(state, (WIDTH,), eps=lifter.NORM_EPSILON)
            padded = functional.pad(normed, (0, 0, step, step))
            spread = torch.cat([padded[:, k * step : k * step + count] for k in range(3)], dim=-1)
            state = state + mix(taps(spread).relu())
        return self.last(state) * torch.from_numpy(lifter.OUTPUT_UNITS)


def losses(outputs: torch.Tensor, answers: torch.Tensor) -> dict[str, torch.Tensor]:
    """An example with exchanged names teaches only that they are exchanged."""
    out, true = lifter.named(outputs), lifter.named(answers)
    sound = true["exchanged"].amax(dim=(1, 2)) == 0
    bones = torch.from_numpy(TO_BONES.T).float()

    def odds(name: str, rows: torch.Tensor | slice = sound) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(out[name][rows], true[name][rows])

    def error(name: str) -> torch.Tensor:
        return (out[name] - true[name])[sound]

    def size(errors: torch.Tensor) -> torch.Tensor:
        """Of each joint, of the bone that ends there, and of its change."""
        each = errors.abs().mean((0, 1)) + (errors @ bones).abs().mean((0, 1))
        return ((each + 2 * errors.diff(dim=1).abs().mean((0, 1))) * JOINT_WEIGHTS).mean()

    def surprise(name: str, errors: torch.Tensor) -> torch.Tensor:
        """Laplace's, for errors whose standard deviation the output states."""
        log_sds = out[name][sound]
        return (log_sds + 2**0.5 * errors.detach() / lifter.SD_UNIT * torch.exp(-log_sds)).mean()

    x, y, depths = error("x_shifts"), error("y_shifts"), error("depths")
    return {
        "places": 12 * (size(x) + size(y)),
        "depths": 18 * size(depths),
        "sds": 0.15 * surprise("log_sds", (x.abs() + y.abs()) / 2),
        "depth sds": 0.15 * surprise("log_depth_sds", (depths @ bones).abs()),
        "contacts": 4 * odds("contacts"),
        "rests": 0.7 * odds("rests"),
        "names": 1.6 * odds("exchanged", slice(None)) + 8 * odds("switches", slice(None)),
        "up": 5 * error("up").abs().mean(),
        "velocity": 4 * error("velocity").abs().mean(),
        "size": 4 * error("log_size").abs().mean(),
    }


def train_lifter(
    inputs: np.ndarray,
    answers: np.ndarray,
    out: Path,
    *,
    steps: int,
    rng: np.random.Generator,
    start: Path | None = None,
) -> Iterator[tuple[int, dict[str, float]]]:
    """Yields the mean losses now and then, and writes the weights at the end."""
    torch.manual_seed(int(rng.integers(2**31)))
    network = Lifter()
    if start:
        weights = read_model(start, lifter.KIND)
        network.load_state_dict(
            {name: torch.from_numpy(weights[name]) for name in network.state_dict()}
        )
    matrices = [layer.weight for layer in (network.first, *network.taps, *network.mixes)]
    others = [p for p in network.parameters() if all(p is not m for m in matrices)]
    muon, adam = Muon(matrices, WEIGHT_DECAY), torch.optim.Adam(others, betas=(0.9, 0.99))
    totals = Counter[str]()
    for step in range(1, steps + 1):
        batch, truth = _batch(inputs, answers, rng)
        terms = losses(network(batch), truth)
        network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        rate = LEARNING_RATE * min(step / WARM_STEPS, (1 - step / steps) / COOLING_SHARE + 0.01, 1)
        adam.param_groups[0]["lr"] = rate / 2
        adam.step()
        muon.step(rate)
        totals.update({name: term.item() for name, term in terms.items()})
        if step % REPORT_STEPS == 0 or step == steps:
            yield step, {n: t / ((step - 1) % REPORT_STEPS + 1) for n, t in totals.items()}
            totals.clear()
    learnt = {name: w.numpy().astype(np.float16) for name, w in network.state_dict().items()}
    write_model(out, lifter.KIND, learnt)


def _batch(
    inputs: np.ndarray, answers: np.ndarray, rng: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    whole = inputs.shape[1]
    count = whole if rng.random() < 0.8 else rng.integers(MIN_SAMPLES, whole)
    start, rows = rng.integers(whole - count + 1), rng.integers(len(inputs), size=BATCH)
    batch, truth = (
        torch.from_numpy(each[rows, start : start + count]).float() for each in (inputs, answers)
    )
    batch[::2] = torch.from_numpy(mirrored_features(batch[::2].numpy()))
    truth[::2] = torch.from_numpy(lifter.mirrored_outputs(truth[::2].numpy()))
    return batch, truth
