import cv2
import numpy as np
import pytest

from shapewalk.scene.frames import Frame
from shapewalk.scene.plate import piece_of, with_plates

WORLD = cv2.GaussianBlur(
    np.random.default_rng(0).integers(0, 256, (120, 400, 3), np.uint8), (0, 0), 1.5
)


@pytest.mark.parametrize("pan", [0, 2])
def test_the_plate_is_the_scene_without_what_crosses_it(pan):
    views = [WORLD[:, pan * n : pan * n + 200] for n in range(75)]
    frames = [Frame(n, n / 25, view.copy()) for n, view in enumerate(views)]
    for frame in frames:
        frame.image[30:90, 2 * frame.index : 2 * frame.index + 15] = 255
    moments = list(with_plates(frames))
    assert [moment.frame for moment in moments] == frames
    for moment, view in zip(moments, views, strict=True):
        plate = moment.plate.piece(np.zeros(2), 1, (200, 120))
        known = plate[..., 3] == 255
        assert known.mean() > 0.7
        assert np.percentile(cv2.absdiff(plate[..., :3].copy(), view)[known], 99) < 12


def test_one_frame_knows_no_background():
    (moment,) = with_plates([Frame(0, 0, WORLD)])
    assert not moment.plate.image[..., 3].any()


@pytest.mark.parametrize("step", [0.5, 1, 2, 3.3])
def test_a_piece_keeps_pixel_centres(step):
    ramp = np.tile(np.arange(200, dtype=np.float32), (200, 1))
    piece = piece_of(ramp, np.array([20.25, 30]), step, (8, 8))
    np.testing.assert_allclose(piece[3], 20.25 + step * np.arange(8), atol=0.04)  # 1/32 px steps
