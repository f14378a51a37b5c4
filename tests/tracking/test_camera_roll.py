import cv2
import numpy as np

import shapewalk as sw
from shapewalk.scene.camera import moved
from walks import small_scene


def test_a_rolling_cameras_frames_lead_back_to_the_first():
    scene = small_scene("normal", seconds=1.5, size=(400, 240))
    rolls = [cv2.getRotationMatrix2D((200, 120), 5 * np.sin(n / 6), 1.2) for n in range(30)]
    frames = [
        cv2.warpAffine(shot.image, roll, scene.size, flags=cv2.INTER_CUBIC)
        for shot, roll in zip(scene.shots(), rolls, strict=True)
    ]
    (track,) = sw.track(frames, fps=20)
    marks = np.array([[120.0, 60, 1], [280, 60, 1], [200, 190, 1]])
    for frame, to_still in zip(track.paths.frames, track.paths.to_still, strict=True):
        errors = moved(marks @ rolls[frame].T, to_still) - marks @ rolls[0].T
        assert abs(errors).max() < 1.5  # The roll moves them by 9 px.
