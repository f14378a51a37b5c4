"""The part network in PyTorch."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from shapewalk import _core
from shapewalk.network import layout

WINOGRAD_TILE = 4
# Where the processor has bfloat16, that is faster still than Winograd's convolution.
HALVED = torch.cpu.get_capabilities().get("avx512_bf16", False)
SETTLED_WEIGHT_SD = 0.07  # Where steps and decay balance. It sets how fast resumed weights move.


class Heads(NamedTuple):
    """Channels come last. The loss applies the layer "joints" itself, at the few cells it needs."""

    pixels: torch.Tensor
    whole: torch.Tensor
    features: torch.Tensor
    joint_weights: torch.Tensor
    joint_bias: torch.Tensor


class _Winograd(torch.autograd.Function):
    """A 3 × 3 convolution by the core, which is twice as fast as PyTorch's. Channels come last."""

    @staticmethod
    def forward(context: Any, batch: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(batch, weights)
        return torch.from_numpy(_core.network.convolved(batch.numpy(), weights.numpy()))

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        batch, weights = (each.detach().numpy() for each in context.saved_tensors)
        given = gradient.contiguous().numpy()
        return (
            torch.from_numpy(_core.network.convolved(given, weights[::-1, ::-1].swapaxes(2, 3))),
            torch.from_numpy(_core.network.weight_gradient(batch, given)),
        )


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

    @torch.autocast("cpu", torch.bfloat16, enabled=HALVED)
    def forward(self, inputs: torch.Tensor) -> Heads:
        outputs = {"input": inputs.permute(0, 3, 1, 2)}
        for name, layer in layout.LAYERS.items():
            if name == "joints":
                continue
            result = self._convolved(name, outputs[layer.source])
            if layer.rectified:
                result = self.norms[name](result).relu_()
            if layer.onto:
                base = outputs[layer.onto]
                if base.shape != result.shape:
                    result = functional.interpolate(result, scale_factor=2)
                result = result + base
            outputs[name] = result
        names = "pixels", "whole", layout.LAYERS["joints"].source
        pixels, whole, features = (outputs[name].permute(0, 2, 3, 1).float() for name in names)
        return Heads(
            pixels, whole.mean((1, 2)), features, self.weights["joints"], self.biases["joints"]
        )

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
            arrays[f"{name}_weights"] = weights.contiguous().clone().numpy()
            arrays[f"{name}_bias"] = bias.detach().clone().numpy()
        return arrays

    def _convolved(self, name: str, batch: torch.Tensor) -> torch.Tensor:
        layer, kernels, bias = layout.LAYERS[name], self._kernels(name), self.biases.get(name)
        tiles = batch.shape[2] % WINOGRAD_TILE == batch.shape[3] % WINOGRAD_TILE == 0
        if tiles and not HALVED and (layer.kernel, layer.stride, bias) == (3, 1, None):
            result = _Winograd.apply(batch.permute(0, 2, 3, 1), kernels.permute(1, 2, 3, 0))
            return result.permute(0, 3, 1, 2)
        kernels = kernels.permute(0, 3, 1, 2)
        return functional.conv2d(batch, kernels, bias, layer.stride, layer.kernel // 2)

    def _kernels(self, name: str) -> torch.Tensor:
        layer = layout.LAYERS[name]
        return self.weights[name].view(layer.outputs, layer.kernel, layer.kernel, -1)
