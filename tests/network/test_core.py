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
    height=st.sampled_from([2, 4, 6, 12]),
    width=st.sampled_from([2, 6, 8, 12, 24]),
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


@given(count=st.integers(1, 16), height=st.integers(1, 5), width=st.integers(1, 300))
def test_a_plate_is_each_bytes_lower_median(each_instruction_set, count, height, width):
    layers = np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8)
    alpha = layers[0, ..., 0]
    expected = np.dstack([np.sort(layers, axis=0)[(count - 1) // 2], alpha])
    np.testing.assert_array_equal(_core.network.median_plate([*layers], alpha), expected)


@given(seed=st.integers(0, 99), height=st.integers(1, 5), width=st.integers(1, 20))
def test_features_are_colours_and_their_differences(each_instruction_set, seed, height, width):
    rng = np.random.default_rng(seed)
    image, plate = (rng.integers(0, 256, (height, width, n), np.uint8) for n in (3, 4))
    plate[..., 3] |= rng.choice(np.uint8([0, 255]), (height, width))
    known = plate[..., 3:] > 250
    differences = (image - plate[..., :3].astype(int)) * known
    grey = abs(differences) @ (0.114, 0.587, 0.299)
    levels = np.dstack([image, np.clip(differences + 128, 0, 255), grey, 255 * known])
    offsets = 1000 * np.arange(8)
    features = _core.network.plate_features(image, plate, offsets[:, None] + np.arange(256))
    np.testing.assert_allclose(features - offsets, levels, atol=0.51)  # Grey is rounded.


@given(
    seed=st.integers(0, 99),
    rows=st.integers(3, 7),
    points=st.integers(1, 19),
    mirrored=st.booleans(),
)
def test_a_reading_is_the_heads_and_the_votes_round_each_hottest_cell(
    each_instruction_set, seed, rows, points, mirrored
):
    rng, shape = np.random.default_rng(seed), (2 * rows, 10, 8)
    image, plate = (rng.integers(0, 256, (*shape[:2], n), np.uint8) for n in (3, 4))
    tables, weights, bias = (rng.normal(size=s) for s in ((8, 256), (points, 16, 6), (points, 6)))
    layers = [
        (0, -1, 2, False, rng.normal(0, 0.05, (3, 3, 8, 16)), np.zeros(16)),
        (1, -1, 1, False, rng.normal(0, 1, (1, 1, 16, 32)), np.zeros(32)),
    ]
    reader = _core.network.Reader(shape, layers, (1, 1, 2, 2), tables, weights, bias)
    whole, peaks, foreground, parts = reader.read(image, plate, mirrored, 3)

    seen = np.s_[:, :: 1 - 2 * mirrored]
    inputs = _core.network.plate_features(image, plate, tables)[seen]
    features, log_heat = _core.network.Network(shape, layers).run(inputs, [1, 2])
    subpixels = features[..., :4].reshape(rows, 5, 2, 2).swapaxes(1, 2).reshape(shape[:2])
    np.testing.assert_allclose(whole, log_heat.mean(axis=(0, 1)), atol=1e-5)
    assert (foreground == subpixels[seen]).all()
    assert (parts == features[seen][..., 4:]).all()
    for point, peak in enumerate(peaks):
        heat = np.exp(log_heat[..., point].astype(float))
        y, x = np.clip(divmod(heat.argmax(), 5), 1, (rows - 2, 3))
        y, x = np.mgrid[y - 1 : y + 2, x - 1 : x + 2].reshape(2, 9)
        said = features[y, x] @ weights[point] + bias[point]
        votes, shares = np.column_stack([x, y]) + said[:, :2], heat[y, x] / heat[y, x].sum()
        variances = 2 * np.exp(2 * said[:, 2:4].clip(-4, 2)) + (votes - shares @ votes) ** 2
        spread = np.sqrt(shares @ variances) * heat.sum() / heat[y, x].sum()
        expected = [*shares @ votes, *spread, *shares @ said[:, 4:]]
        np.testing.assert_allclose(peak, expected, rtol=1e-3, atol=1e-4)  # Single precision


@given(
    size=st.tuples(st.integers(1, 3), st.sampled_from([4, 8, 20]), st.sampled_from([4, 12])),
    channels=st.tuples(*[st.sampled_from([16, 48])] * 2),
)
def test_trainings_convolution_and_gradient_match_plain_sums(each_instruction_set, size, channels):
    rng = np.random.default_rng(0)
    batch, gradient = (rng.normal(size=(*size, n)) for n in channels)
    weights = rng.normal(size=(3, 3, *channels))
    expected = [convolved(image, weights, 0, 1) for image in batch]
    np.testing.assert_allclose(_core.network.convolved(batch, weights), expected, atol=2e-3)
    padded = np.pad(batch, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    expected = np.einsum("nyxcij,nyxo->ijco", windows, gradient, optimize=True)
    np.testing.assert_allclose(_core.network.weight_gradient(batch, gradient), expected, atol=2e-3)


@pytest.mark.parametrize(
    "change",
    [{0: np.zeros((0, 4), np.uint8)}, {0: np.zeros((4, 4, 5), np.uint8)}, {1: np.nan}, {2: 1e30},
     {3: 0}, {3: np.inf}, {4: 0}, {4: 5}, {5: 0}, {6: -1}],
)  # fmt: skip
def test_a_crop_that_makes_no_sense_is_refused(change):
    arguments = dict(enumerate((np.zeros((4, 4), np.uint8), 0, 0, 1, 1, 2, 2))) | change
    with pytest.raises(ValueError, match=r"shape|size|finite|range"):
        _core.network.crop(*arguments.values())
