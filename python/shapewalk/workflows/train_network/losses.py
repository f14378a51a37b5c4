"""What the part network is trained to minimise. A label that is NaN counts for nothing."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from shapewalk.body.anatomy import LEG, OTHER_HALF, PARTS, VIEW_JOINTS
from shapewalk.network import layout
from shapewalk.network.layout import ANKLES, ARMS, JOINT_COUNT, KNEES, LOWER_LEGS, UPPER_LEGS
from shapewalk.workflows.train_network.model import Heads

# Seen from the side, the near arm is plain to see, and its swing tells which leg is near. So from
# this cosine of the heading it must come first, more firmly the squarer the view.
SIDE_ON, NEAR_ARM_FIRST = 0.65, 200
_WEIGHTS = {
    "foreground": 28,
    "parts": 2.5,
    "joints": 2.4,
    "shanks": 3.0,
    "crossing": 5.0,
    "depths": 1.6,
    "nearness": 3.0,
    "person": 2.0,
    "near": 1.8,
    "facing": 0.8,
    "away": 2.2,
    "heading": 1.0,
    "contacts": 1.5,
    "seen": 2.0,
}
# Gait is measured from the legs, so their joints count most.
_JOINT_WEIGHTS = torch.tensor([1.4 if n.endswith(LEG) else 0.75 for n in VIEW_JOINTS]) / JOINT_COUNT
_NEARNESS = torch.tensor(
    [np.nan] + [{"near": 1, "far": 0}.get(part.name.split("_")[0], np.nan) for part in PARTS]
)
_SHANK_ENDS = np.r_[KNEES, ANKLES]
_AROUND = torch.cartesian_prod(*[torch.arange(-1.0, 2)] * 2)
_SHANK_UNIT_PX = layout.SHANK_UNIT_CELLS * layout.CELL_PX
_MAPS = [*range(JOINT_COUNT), layout.NEARNESS]
_CHANNELS = torch.from_numpy(layout.READOUT)


def losses(heads: Heads, truth: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each term of the loss, already weighted.

    Which limb is near often can't be seen, and hedging would put the knee of one above the ankle of
    the other. So the network may list the arms, the upper legs and the lower legs in either order,
    and says apart which go together and which are near.
    """
    (foreground, parts), whole = heads.pixels.split([4, len(PARTS)], dim=3), heads.whole
    labels, count = truth["labels"].long(), len(whole)
    heading = truth["heading"].float().deg2rad()
    known, heading = heading.isfinite(), heading.nan_to_num()
    cos, sin = heading.cos() * known, heading.sin() * known

    orders = torch.tensor([range(JOINT_COUNT), OTHER_HALF])
    joints, depths, seen = (truth[name].float()[:, orders] for name in ("joints", "depths", "seen"))
    shanks = torch.full_like(joints, np.nan)
    shanks[:, :, _SHANK_ENDS] = (joints[:, :, ANKLES] - joints[:, :, KNEES]).tile(2, 1)
    misses, weights, said, nearness = _at_joints(heads, joints)
    exchanged = torch.zeros(count, JOINT_COUNT, dtype=torch.bool)
    part_order, in_order = torch.arange(len(PARTS)).expand(count, -1), []
    for limbs in (ARMS, UPPER_LEGS, LOWER_LEGS):
        direct, crossed = misses[..., limbs.joints.ravel()].sum(2).unbind(1)
        insistence = NEAR_ARM_FIRST * (cos.abs() - SIDE_ON).clamp(min=0) * (limbs is ARMS)
        in_order.append(direct <= crossed + insistence)
        exchanged[:, limbs.joints.ravel()] = ~in_order[-1][:, None]
        part_order = torch.where(
            in_order[-1][:, None], part_order, part_order[:, limbs.parts_exchanged]
        )
    chosen = torch.arange(count)[:, None], exchanged.long(), torch.arange(JOINT_COUNT)
    misses, weights, said, joints, shanks, depths, seen = (
        each[chosen] for each in (misses, weights, said, joints, shanks, depths, seen)
    )
    crossed = in_order[1] != in_order[2]
    read = (weights[..., None] * said).sum(2)
    shank_misses = (said[..., 8:] - shanks.nan_to_num()[:, :, None] / _SHANK_UNIT_PX).abs().sum(3)
    crossing = layout.crossing(
        joints.nan_to_num() / layout.CELL_PX, read[..., 8:] * layout.SHANK_UNIT_CELLS
    )
    whole_legs = (weights[:, _SHANK_ENDS].sum(2) > 0.5).all(1)

    rows = truth["foreground"].unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).transpose(2, 3)
    at = labels.nonzero(as_tuple=True)
    near_pixels = _NEARNESS[labels[:, ::2, ::2]]
    depth_errors = _laplace(
        said[..., 4] - depths.nan_to_num()[..., None] / layout.DEPTH_UNIT, said[..., 5]
    )
    contacts = torch.where(in_order[2][:, None], truth["contacts"], truth["contacts"].flip(1))
    grounded = whole[:, layout.CONTACT] + read[:, ANKLES, 6]
    elbow, wrist, knee, ankle = (
        -read[:, pair, 7].diff(dim=1)[:, 0] for pair in (*ARMS.joints.T[1:], KNEES, ANKLES)
    )
    nearer = [
        whole[:, layout.NEAR_ARM] + (elbow + wrist) / 4,
        whole[:, layout.NEAR_LEG] + (knee + torch.where(crossed, -ankle, ankle)) / 4,
    ]
    errors = {
        "foreground": _cross_entropy(foreground, rows.flatten(3) / 255).mean((1, 2, 3))
        * truth["masked"].float(),
        "parts": functional.cross_entropy(
            parts[at], part_order[at[0], labels[at] - 1], reduction="sum"
        )
        / max(len(at[0]), 1),
        "joints": misses @ _JOINT_WEIGHTS,
        "shanks": ((weights * shank_misses).sum(2) * shanks[..., 0].isfinite()).sum(1) / 4,
        "crossing": _cross_entropy(crossing / 2, crossed) * whole_legs,
        "depths": ((weights * depth_errors).sum(2) * depths.isfinite()) @ _JOINT_WEIGHTS,
        "nearness": (_cross_entropy(nearness, near_pixels) * cos.abs()[:, None, None]).sum()
        / near_pixels.isfinite().sum().clamp(min=1),
        "person": _cross_entropy(whole[:, layout.PERSON], truth["person"]),
        "near": _cross_entropy(torch.stack(nearer, 1), torch.stack(in_order[:2], 1))
        * cos.abs()[:, None],
        "facing": _cross_entropy(whole[:, layout.FACING], cos > 0) * cos.abs(),
        "away": _cross_entropy(whole[:, layout.AWAY], sin > 0) * sin.abs(),
        "heading": (whole[:, layout.HEADING] - torch.stack([cos, sin], 1)).norm(dim=1) * known,
        "contacts": _cross_entropy(grounded, contacts),
        "seen": _cross_entropy(whole[:, layout.SEEN], seen) * truth["person"][:, None],
    }
    return {name: _WEIGHTS[name] * error.mean() for name, error in errors.items()}


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    targets = targets.float()
    each = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return each * targets.isfinite()


def _laplace(errors: Tensor, log_spread: Tensor) -> Tensor:
    log_spread = log_spread.clamp(-4, 2)
    return errors.abs() * (-log_spread).exp() + log_spread


def _at_joints(heads: Heads, joints: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Reads the 3 × 3 cells around `joints`, which are `(examples, orders, joints, 2)`.

    Gives how badly they name each joint and point to it, each cell's weight, each cell's
    readout, and the whole map of nearness.
    """
    count, height, width, channels = heads.features.shape
    at = ((joints + 0.5) / layout.CELL_PX - 0.5).nan_to_num(-9)[..., None, :]
    around = at.round() + _AROUND
    inside = ((around >= 0) & (around <= torch.tensor([width - 1, height - 1]))).all(4)
    weights = (-(around - at).square().sum(4) / 0.7).softmax(3) * inside
    cell = ((around[..., 1] * width + around[..., 0]) * inside).long()
    rows = cell + height * width * torch.arange(count)[:, None, None, None]
    features = heads.features.reshape(-1, channels).index_select(0, rows.flatten())
    said = (
        torch.einsum(
            "eojnf,jcf->eojnc", features.view(*cell.shape, -1), heads.joint_weights[_CHANNELS]
        )
        + heads.joint_bias[_CHANNELS][:, None]
    )
    maps = heads.joint_weights[_MAPS] @ heads.features.flatten(1, 2).mT
    heat, nearness = (maps + heads.joint_bias[_MAPS, None]).split(JOINT_COUNT, dim=1)
    pointing = _laplace(around + said[..., :2] - at, said[..., 2:4]).sum(4)
    heat = heat.log_softmax(2)
    naming = heat.gather(2, cell.transpose(1, 2).flatten(2)).unflatten(2, (-1, 9)).transpose(1, 2)
    misses = (weights * (0.7 * pointing - naming)).sum(3)
    return misses, weights, said, nearness.reshape(count, height, width)
