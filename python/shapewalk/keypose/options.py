"""What a user chooses about detection, and the two presets."""

from dataclasses import dataclass, field, replace

import numpy as np

from shapewalk.body.motion import both
from shapewalk.errors import InputError
from shapewalk.keypose.octave import UNIT_HEIGHT_PX
from shapewalk.keypose.relevance import Relevance, shipped_relevance
from shapewalk.keypose.templates import TemplateBank, shipped_templates

# At the paper's slowest speed, 3 km/h. A template of a shorter step fits any pole or door frame.
PUBLISHED_STEP_M = 0.55


@dataclass(frozen=True, kw_only=True)
class DetectOptions:
    """The defaults are the default preset. docs/keyposes.md explains each choice."""

    templates: TemplateBank = field(default_factory=shipped_templates)
    silhouettes: int | None = None  # Three, if the templates hold that many.
    verify: bool = True  # Whether the part network follows each match. It knows only walking.
    moving_edges: bool = True
    relevance: Relevance | None = None  # With it, costs are eq. 6's: negative for a match.
    max_cost: float | None = None  # By default, what suits the kind of cost.
    relative: bool = False  # Whether to drop what is much worse than the clip's best match.
    exact: bool = False
    min_height_px: float = 48  # In the frames as searched, which hold at most `max_pixels`.
    max_pixels: int = 1280 * 720  # Leaves a 64 px person in a 1080p video large enough to find.
    threads: int = 1

    def __post_init__(self) -> None:
        if self.max_cost is not None and not -100 <= self.max_cost <= 100:
            raise InputError(f"max_cost is {self.max_cost}; expected a cost such as 0.5.")

    @property
    def bank(self) -> TemplateBank:
        """The templates, with only the silhouettes that are matched."""
        usual = min(3, self.templates.silhouettes)
        return self.templates.shortened(usual if self.silhouettes is None else self.silhouettes)

    @property
    def follows(self) -> bool:
        return self.verify and self.templates.walking and self.relevance is None


def preset_options(preset: str) -> DetectOptions:
    if preset == "default":
        return DetectOptions()
    if preset != "published":
        raise InputError(f"preset is {preset!r}; expected 'default' or 'published'.")
    return replace(plain_published(), relevance=shipped_relevance())


def plain_published() -> DetectOptions:
    """The paper's method, but for eq. 6."""
    bank = shipped_templates()
    steps_m = np.linalg.norm(np.diff(both(bank.poses, "ankle"), axis=1)[:, 0], axis=1)
    return DetectOptions(
        templates=bank.only(steps_m >= PUBLISHED_STEP_M),
        verify=False,
        moving_edges=False,
        relative=True,
        min_height_px=UNIT_HEIGHT_PX,
    )
