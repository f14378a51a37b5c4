import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapewalk.scene.camera import STILL
from shapewalk.scene.frames import Frame
from shapewalk.scene.median_plates import with_plates
from shapewalk.scene.plate import SAMPLE_PX, crop

WORLD = cv2.GaussianBlur(
    np.random.default_rng(0).integers(0, 256, (120, 400, 3), np.uint8), (0, 0), 1.5
)


@pytest.mark.parametrize("pan", [0, 2])
def test_the_plate_is_the_scene_without_what_crosses_it(pan):
    views = [WORLD[:, pan * n : pan * n + 200] for n in range(75)]
    frames = [Frame(n, n / 25, view.copy()) for n, view in enumerate(views)]
    for frame in frames:
        frame.image[30:90, 2 * frame.index : 2 * frame.index + 15] = 255
    plated = list(with_plates(frames))
    assert [frame.index for frame in plated] == list(range(75))
    for frame, view in zip(plated, views, strict=True):
        plate = frame.plate.piece(np.zeros(2), 1, (200, 120))
        known = plate[..., 3] == 255
        assert known.mean() > 0.7
        assert np.percentile(cv2.absdiff(plate[..., :3].copy(), view)[known], 99) < 12


def test_one_frame_knows_no_background():
    (frame,) = with_plates([Frame(0, 0, WORLD)])
    assert not frame.plate.image[..., 3].any()


@pytest.mark.parametrize("step", [0.5, 1, 2, 3.3])
@pytest.mark.parametrize("motion", [STILL, np.eye(3)])
def test_a_piece_keeps_pixel_centres(step, motion):
    ramp = np.tile(20 * np.arange(13, dtype=np.uint8), (60, 1))
    piece = crop(ramp, np.array([2.25, 30]), step, (3, 8), motion)
    np.testing.assert_allclose(piece[3] / 20, 2.25 + step * np.arange(3), atol=0.04)  # Rounding


@given(
    seed=st.integers(0, 99),
    channels=st.sampled_from([(), (3,), (4,)]),
    step=st.floats(0.2, 9) | st.just(1),
    origin=st.tuples(*[st.floats(-30, 40)] * 2) | st.tuples(*[st.integers(-30, 40)] * 2),
    size=st.tuples(st.integers(1, 40), st.integers(1, 9)),
)
def test_a_piece_is_the_mean_of_bilinear_samples(
    each_instruction_set, seed, channels, step, origin, size
):
    image = np.random.default_rng(seed).integers(0, 256, (23, 37, *channels), np.uint8)
    fine = min(math.ceil(step / SAMPLE_PX), 4)

    def weights(start, count, length):
        within = (np.arange(fine) + 0.5) / fine - 0.5
        places = start + step * (np.arange(count)[:, None] + within)
        return np.maximum(1 - abs(places[..., None] - np.arange(length)), 0).mean(axis=1)

    across, down = weights(origin[0], size[0], 37), weights(origin[1], size[1], 23)
    expected = np.einsum("jy,ix,yx...->ji...", down, across, image)
    np.testing.assert_allclose(crop(image, np.array(origin), step, size), expected, atol=0.51)
