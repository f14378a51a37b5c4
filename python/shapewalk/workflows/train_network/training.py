"""The training loop of the part network."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from shapewalk.body.motion import Motion
from shapewalk.models import read_model, write_model
from shapewalk.network.inference import PartNetwork
from shapewalk.network.layout import network_input
from shapewalk.workflows.scenes import Scene
from shapewalk.workflows.train_network.backdrops import Backdrops
from shapewalk.workflows.train_network.examples import Example, random_example
from shapewalk.workflows.train_network.model import Network, losses
from shapewalk.workflows.train_network.sprites import labelled_sprites, rendered_sprite

BATCH = 24
# Rendering costs several times what composing does, so each figure is used again and again.
FIRST_SPRITES, MOST_SPRITES = 600, 20_000
LABELLED_SHARE = 0.24
LEARNING_RATE, WEIGHT_DECAY = 1.5e-3, 0.03
REPORT_STEPS = 500


def train_network(
    scenes: Sequence[Scene],
    motions: Sequence[Motion],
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
    network = Network()
    matrices = [weights for name, weights in network.weights.items() if name in network.norms]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, LEARNING_RATE, weight_decay=0.0, fused=True),
    ]
    batches = _batches(scenes, motions, np.random.default_rng(seed))
    if start:
        PartNetwork(start)  # It refuses a file whose layers do not fit.
        network.resume(
            read_model(start, "network"), torch.cat([next(batches)[0] for _ in range(8)])
        )
    history = []
    for step in range(1, steps + 1):
        inputs, truth = next(batches)
        with torch.autocast("cpu"):
            heads = network(inputs)
        terms = losses(heads, truth)
        network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10, foreach=True)
        for optimiser in optimisers:
            rate = min(step / 100, 1.005 - step / steps)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate
            optimiser.step()
        history.append([term.item() for term in terms.values()])
        if step % REPORT_STEPS == 0 or step == steps:
            write_model(out, "network", network.arrays())
            yield step, dict(zip(terms, np.mean(history[-REPORT_STEPS:], axis=0), strict=True))


def _batches(
    scenes: Sequence[Scene], motions: Sequence[Motion], rng: np.random.Generator
) -> Iterator[tuple[torch.Tensor, dict[str, torch.Tensor]]]:
    backdrops = Backdrops(scenes, rng)
    labelled = [sprite for scene in scenes for sprite in labelled_sprites(scene)]
    rendered = [rendered_sprite(motions, rng) for _ in range(FIRST_SPRITES)]
    while True:
        rendered = [*rendered[1 - MOST_SPRITES :], rendered_sprite(motions, rng)]
        examples = []
        for _ in range(BATCH):
            sprites = labelled if labelled and rng.random() < LABELLED_SHARE else rendered
            sprite = sprites[rng.integers(len(sprites))]
            examples.append(random_example(sprite, rendered, backdrops, rng))
        inputs = np.array([network_input(example.crop, example.plate) for example in examples])
        truth = {
            name: torch.from_numpy(np.array([getattr(example, name) for example in examples]))
            for name in Example._fields[2:]
        }
        yield torch.from_numpy(inputs), truth
