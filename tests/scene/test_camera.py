import cv2
import numpy as np
import pytest

from shapewalk.scene.camera import STILL, CameraMotion, chain, inverse, moved
from shapewalk.scene.edges import Neighbour, motion_mask

CORNERS = np.array([[0.0, 0.0], [639, 0], [0, 479], [639, 479]])


def texture(seed, shape):
    noise = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
    layers = sum(cv2.GaussianBlur(noise, (0, 0), blur) * blur for blur in (2, 5))
    return cv2.normalize(layers, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def with_walker(image, x):
    image = image.copy()
    image[100:400, x : x + 130] = texture(1, (300, 130))
    return image


def test_a_fixed_camera_is_exactly_still_while_someone_walks_by():
    wall, camera, rng = texture(0, (480, 640)), CameraMotion(), np.random.default_rng(0)
    for n in range(35):
        noisy = cv2.add(with_walker(wall, 50 + 6 * n), rng.integers(0, 4, wall.shape, np.uint8))
        assert camera.step(noisy) is STILL


def test_a_walker_on_a_bare_wall_is_not_taken_for_the_camera():
    wall, camera = np.full((480, 640), 128, np.uint8), CameraMotion()
    assert all(camera.step(with_walker(wall, 50 + 6 * n)) is STILL for n in range(12))


@pytest.mark.parametrize("speed", [0.03, 1.0])
def test_steps_chain_to_within_a_pixel_over_forty_frames(speed):
    world, camera, steps, views = texture(0, (800, 1000)), CameraMotion(), [], []
    for n in range(40):
        t = speed * n
        shift = (-100 - 3 * t, -100 + 8 * np.sin(t / 5))
        views.append(np.array([[1, t / 2e3, shift[0]], [-t / 2e3, 1, shift[1]], [t / 1e6, 0, 1]]))
        image = cv2.warpPerspective(world, views[-1], (640, 480), flags=cv2.INTER_CUBIC)
        steps.append(camera.step(with_walker(image, 50 + 6 * n)))
    truth = views[-1] @ inverse(views[0])
    assert np.abs(moved(CORNERS, chain(steps)) - moved(CORNERS, truth)).mean() < 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 16000), (20, 20, 3)])
def test_tiny_and_blank_frames_are_still(shape):
    camera = CameraMotion()
    assert all(camera.step(np.zeros(shape, np.uint8)) is STILL for _ in range(3))


def test_only_the_walker_moves_under_a_panning_camera():
    world = texture(0, (480, 700))
    before, now, after = (
        cv2.cvtColor(with_walker(world[:, 6 * n :][:, :640], 200 + 10 * n), cv2.COLOR_GRAY2BGR)
        for n in range(3)
    )
    pan = np.array([[1.0, 0, -6], [0, 1, 0], [0, 0, 1]])
    mask, factor = motion_mask(now, Neighbour(before, inverse(pan)), Neighbour(after, pan))
    assert factor == 2
    assert np.count_nonzero(mask[50:200, 105:170]) == np.count_nonzero(mask) > 1000
