import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk import _core


def convolved(image, weights, bias, stride):
    reach = len(weights) // 2
    padded = np.pad(image, ((reach, reach), (reach, reach), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[:2], axis=(0, 1))
    return np.einsum("yxcij,ijco->yxo", windows[::stride, ::stride], weights) + bias


@given(
    height=st.sampled_from([2, 4, 6]),
    width=st.sampled_from([2, 6, 12, 24]),
    inputs=st.integers(1, 9),
    outputs=st.sampled_from([16, 32, 48, 64]),
    kernel=st.sampled_from([1, 3]),
    stride=st.sampled_from([1, 2]),
)
def test_layers_match_a_plain_sum(
    each_instruction_set, height, width, inputs, outputs, kernel, stride
):
    rng = np.random.default_rng(0)
    image, biases = rng.normal(size=(height, width, inputs)), rng.normal(size=(2, outputs))
    first = rng.normal(size=(3, 3, inputs, outputs))
    second = rng.normal(size=(kernel, kernel, outputs, outputs)) / outputs
    layers = [(0, -1, 1, True, first, biases[0]), (1, 1, stride, False, second, biases[1])]
    hidden = np.maximum(convolved(image, first, biases[0], 1), 0)
    added = convolved(hidden, second, biases[1], stride).repeat(stride, 0).repeat(stride, 1)
    results = _core.network.Network(image.shape, layers).run(image, [1, 2])
    np.testing.assert_allclose(results, [hidden, hidden + added], atol=1e-3)  # Single precision


@pytest.mark.parametrize(
    "change",
    [{0: 1}, {0: -1}, {1: 1}, {1: 0}, {2: 0}, {2: 3}, {4: np.ones((3, 1, 2, 16))},
     {4: np.ones((3, 3, 5, 16))}, {4: np.ones((2, 2, 2, 16))}, {5: np.ones(3)},
     {4: np.ones((3, 3, 2, 5)), 5: np.ones(5)}],
)  # fmt: skip
def test_layers_that_do_not_fit_are_refused(each_instruction_set, change):
    layer = dict(enumerate((0, -1, 1, True, np.ones((3, 3, 2, 16)), np.ones(16)))) | change
    with pytest.raises(ValueError, match=r"layer|kernel|stride"):
        _core.network.Network((4, 4, 2), [tuple(layer.values())])
