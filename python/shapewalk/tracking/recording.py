"""One tracklet's readings, packed small: an hour of one walker has a hundred thousand."""

import numpy as np

from shapewalk.body.anatomy import JOINTS
from shapewalk.tracking.outlines import PackedOutline
from shapewalk.tracking.reading import Reading

_JOINTS = len(JOINTS)
# After the first two, the fields are those of `PartMaps`, in pixels of the displayed picture.
ROW = np.dtype(
    [
        ("frame", "i8"),
        ("time", "f8"),
        ("box", "f4", 4),
        ("joints", "f4", (_JOINTS, 2)),
        ("joint_sd", "f4", (_JOINTS, 2)),
        ("seen", "f2", _JOINTS),
        ("depths", "f2", _JOINTS),
        ("depth_sd", "f2", _JOINTS),
        ("contacts", "f2", 2),
        ("person", "f4"),
        ("near_leg", "f4"),
        ("near_arm", "f4"),
        ("heading", "f8"),
        ("facing", "f4"),
    ]
)


class Recording:
    """A `ROW` and an outline for each reading, in order of time."""

    def __init__(self) -> None:
        self._rows = bytearray()
        self.outlines: list[PackedOutline] = []
        self.is_person = False

    def add(self, reading: Reading) -> None:
        frame, maps = reading.frame, reading.maps
        in_picture = (maps.joints > 0) & (maps.joints + 1 < frame.image.shape[1::-1])
        x, y = frame.displayed(np.array(maps.box[:2]) - 0.5) + 0.5
        changed = {
            "frame": frame.index,
            "time": frame.time,
            "box": (x, y, maps.box[2] * frame.scale, maps.box[3] * frame.scale),
            "joints": frame.displayed(maps.joints),
            "joint_sd": maps.joint_sd * frame.scale,
            "seen": maps.seen * in_picture.all(axis=1),
        }
        fields = vars(maps) | changed
        self._rows += np.array(tuple(fields[name] for name in ROW.names or ()), ROW).tobytes()
        self.outlines.append(PackedOutline.of(reading.parts))

    def rows(self, last: int | None = None) -> np.ndarray:
        """A copy of all rows, or of the last so many."""
        return np.frombuffer(self._rows[-(last or 0) * ROW.itemsize :], ROW)

    def keep_last(self, count: int) -> None:
        del self._rows[: -count * ROW.itemsize], self.outlines[:-count]
