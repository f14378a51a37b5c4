"""The part network in PyTorch, and what it is trained to minimise."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from shapewalk.body.anatomy import LEG, PARTS, VIEW_JOINTS
from shapewalk.network import layout

_IS_LEG = torch.tensor([name.endswith(LEG) for name in VIEW_JOINTS])
_LEGS_EXCHANGED = torch.from_numpy(layout.JOINTS_EXCHANGED)
_PARTS_EXCHANGED = torch.from_numpy(layout.PARTS_EXCHANGED)
_LEG_NEARNESS = torch.tensor(
    [np.nan]
    + [float("near" in part.name) if part.start.endswith(LEG) else np.nan for part in PARTS]
)
# Gait is measured from the legs, so their joints count most.
_JOINT_WEIGHTS = torch.where(_IS_LEG, 1.4, 0.7) / len(VIEW_JOINTS)
_WEIGHTS = {
    "foreground": 35,
    "parts": 3.0,
    "joints": 2.0,
    "nearness": 1.5,
    "person": 1.5,
    "near_leg": 0.6,
    "facing": 0.4,
    "heading": 1.0,
    "seen": 2.0,
}
SETTLED_WEIGHT_SD = 0.07  # Where steps and decay balance. It sets how fast resumed weights move.


class Network(nn.Module):
    """Weights are kept as matrices, which is the form that the Muon optimiser steps in."""

    def __init__(self) -> None:
        super().__init__()
        self.weights, self.biases = nn.ParameterDict(), nn.ParameterDict()
        self.norms = nn.ModuleDict()
        for name, layer in layout.LAYERS.items():
            source = layout.LAYERS.get(layer.source)
            fan_in = layer.kernel**2 * (source.outputs if source else layout.INPUTS)
            spread = fan_in**-0.5 * (1 if layer.rectified else 0.1)
            self.weights[name] = nn.Parameter(spread * torch.randn(layer.outputs, fan_in))
            if layer.rectified:
                self.norms[name] = nn.BatchNorm2d(layer.outputs, momentum=0.03)
            else:
                self.biases[name] = nn.Parameter(torch.zeros(layer.outputs))

    def forward(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        """Channels come last, in the input and in each head."""
        outputs = {"input": inputs.permute(0, 3, 1, 2)}
        for name, layer in layout.LAYERS.items():
            weights = self._kernels(name).permute(0, 3, 1, 2)
            result = functional.conv2d(
                outputs[layer.source],
                weights,
                self.biases.get(name),
                layer.stride,
                layer.kernel // 2,
            )
            if layer.rectified:
                result = self.norms[name](result).relu_()
            if layer.onto:
                base = outputs[layer.onto]
                if base.shape != result.shape:
                    result = functional.interpolate(result, scale_factor=2)
                result = result + base
            outputs[name] = result
        return [outputs[name].permute(0, 2, 3, 1) for name in layout.HEADS]

    @torch.no_grad()
    def resume(self, arrays: Mapping[str, np.ndarray], inputs: torch.Tensor) -> None:
        """Take up saved weights. A large batch of `inputs` unfolds each normalisation again."""

        def unfold(bias: torch.Tensor, gain: torch.Tensor, norm: Any, given: Any) -> None:
            norm.weight.copy_(gain * given[0].std((0, 2, 3)))
            norm.bias.copy_(gain * given[0].mean((0, 2, 3)) + bias)

        with ExitStack() as hooks:
            for name, weights in self.weights.items():
                saved = torch.tensor(arrays[f"{name}_weights"]).float().flatten(0, 2).T
                bias, gain = torch.tensor(arrays[f"{name}_bias"]), torch.ones(len(saved))
                if name in self.norms:
                    gain = saved.std(1).clamp(min=1e-6) / SETTLED_WEIGHT_SD
                    hook = partial(unfold, bias, gain)
                    hooks.enter_context(self.norms[name].register_forward_pre_hook(hook))
                else:
                    self.biases[name].copy_(bias)
                weights.copy_(saved / gain[:, None])
            self(inputs)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """The weights as inference reads them, with each normalisation folded in."""
        arrays = {}
        for name in layout.LAYERS:
            weights, bias = self._kernels(name).permute(1, 2, 3, 0), self.biases.get(name)
            if bias is None:
                norm = self.norms[name]
                gain = norm.weight / (norm.running_var + norm.eps).sqrt()
                weights, bias = weights * gain, norm.bias - gain * norm.running_mean
            arrays[f"{name}_weights"] = weights.half().contiguous().numpy()
            arrays[f"{name}_bias"] = bias.detach().numpy()
        return arrays

    def _kernels(self, name: str) -> torch.Tensor:
        layer = layout.LAYERS[name]
        return self.weights[name].view(layer.outputs, layer.kernel, layer.kernel, -1)


def losses(heads: list[torch.Tensor], truth: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Each term of the loss, already weighted.

    Which leg is near often can't be seen, and hedging would put the knee of one above the ankle of
    the other. So the network may list the legs in either order, and says apart which is near.
    """
    pixels, cells, whole = heads[0], heads[1], heads[2].float().mean((1, 2))
    person, joints, labels = truth["person"].float(), truth["joints"].float(), truth["labels"]

    heat = cells[..., : layout.JOINT_COUNT].flatten(1, 2).transpose(1, 2).float().log_softmax(2)
    direct, exchanged = (
        _joint_loss(heat, cells, at) for at in (joints, joints[:, _LEGS_EXCHANGED])
    )
    in_order = (direct <= exchanged).detach()

    rows = truth["foreground"].unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
    foreground = _cross_entropy(pixels[..., :4].float(), rows.transpose(2, 3).flatten(3) / 255)
    at = labels.nonzero(as_tuple=True)
    part = labels[at].long() - 1
    part = torch.where(in_order[at[0]], part, _PARTS_EXCHANGED[part])
    nearness = _LEG_NEARNESS[labels[:, ::2, ::2].long()]
    on_leg = nearness.isfinite()

    heading = truth["heading"].float().deg2rad()
    direction = torch.stack([heading.cos(), heading.sin()], 1)
    sideways = person * heading.cos().abs()
    errors = {
        "foreground": foreground.mean((1, 2, 3)) * (0.2 + 0.8 * person),
        "parts": functional.cross_entropy(pixels[at][:, 4:].float(), part),
        "joints": torch.minimum(direct, exchanged),
        "nearness": _cross_entropy(cells[..., layout.NEARNESS][on_leg].float(), nearness[on_leg]),
        "person": _cross_entropy(whole[:, layout.PERSON], person),
        "near_leg": _cross_entropy(whole[:, layout.NEAR_LEG], in_order.float()) * sideways,
        "facing": _cross_entropy(whole[:, layout.FACING], (heading.cos() > 0).float()) * sideways,
        "heading": (whole[:, layout.HEADING] - direction).norm(dim=1) * person,
        "seen": _cross_entropy(whole[:, layout.SEEN], _seen(truth["seen"], in_order))
        * joints[..., 0].isfinite(),
    }
    return {name: _WEIGHTS[name] * error.mean() for name, error in errors.items()}


def _seen(seen: torch.Tensor, in_order: torch.Tensor) -> torch.Tensor:
    return torch.where(in_order[:, None], seen, seen[:, _LEGS_EXCHANGED]).float()


def _cross_entropy(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def _joint_loss(heat: torch.Tensor, cells: torch.Tensor, joints: torch.Tensor) -> torch.Tensor:
    """For each example, how badly the 3 × 3 cells around each joint name it and point to it."""
    count, height, width, channels = cells.shape
    at = ((joints + 0.5) / layout.CELL_PX - 0.5).nan_to_num(-9)[:, :, None]
    around = at.round() + torch.cartesian_prod(*[torch.arange(-1.0, 2)] * 2)
    last = torch.tensor([width - 1, height - 1])
    inside = ((around >= 0) & (around <= last)).all(3)
    weight = (-(around - at).square().sum(3) / 0.7).softmax(2) * inside
    cell = ((around[..., 1] * width + around[..., 0]) * inside).long()
    columns = (
        layout.JOINT_COUNT + 4 * torch.arange(layout.JOINT_COUNT)[:, None, None] + torch.arange(4)
    )
    said = cells.reshape(count, -1).gather(1, (cell[..., None] * channels + columns).flatten(1))
    offset, log_spread = said.float().view(*cell.shape, 4).split(2, dim=3)
    log_spread = log_spread.clamp(-4, 2)
    laplace = ((around + offset - at).abs() * (-log_spread).exp() + log_spread).sum(3)
    return (weight * (0.7 * laplace - heat.gather(2, cell))).sum(2) @ _JOINT_WEIGHTS
