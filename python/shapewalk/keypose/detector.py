"""Key poses from a search of whole frames for the templates."""

from shapewalk.keypose.options import DetectOptions
from shapewalk.keypose.sequences import SequenceSearch, span_s
from shapewalk.keypose.suppression import Detection, between_frames, suppress
from shapewalk.keypose.templates import TemplateBank
from shapewalk.results import KeyPose
from shapewalk.scene.frames import FrameSource
from shapewalk.scene.threads import shared_map

# The highest cost that counts as a key pose, for each way of finding one.
MOVING_COST, PLAIN_COST, RELEVANCE_COST = 0.6, 0.5, -0.03
# The paper's K_D. Eq. 6's costs are negative, so there it is below 1.
PLAIN_FACTOR, RELEVANCE_FACTOR = 1.6, 0.3


def detect_key_poses(frames: FrameSource, options: DetectOptions | None = None) -> list[KeyPose]:
    """Every key pose in a clip, in order of time."""
    options = options or DetectOptions()
    with shared_map(options.threads) as each:
        groups = suppress(SequenceSearch(options).detections(frames, each))
        detections = [between_frames(*group) for group in groups]
    limit = _max_cost(options)
    if options.relative and detections:
        best = min(detection.cost for detection in detections)
        limit = min(limit, best * (RELEVANCE_FACTOR if options.relevance else PLAIN_FACTOR))
    return [_key_pose(found, options.templates) for found in detections if found.cost <= limit]


def frames_needed(frames: FrameSource, options: DetectOptions) -> int:
    """The fewest frames in which a key pose can be found."""
    return round(span_s(frames, options) * frames.fps) + 1


def _max_cost(options: DetectOptions) -> float:
    if options.max_cost is not None:
        return options.max_cost
    if options.relevance:
        return RELEVANCE_COST
    return MOVING_COST if options.moving_edges else PLAIN_COST


def _key_pose(detection: Detection, bank: TemplateBank) -> KeyPose:
    return KeyPose(
        frame=detection.frame,
        time=detection.time,
        box=detection.box,
        heading=float(bank.headings[detection.template]),
        cost=detection.cost,
        joints_3d=bank.poses[detection.template].copy(),
    )
