"""What the network learns from, and the endless stream of batches that is made from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from shapewalk.body.motion import Motion
from shapewalk.io.images import images_in, read_image
from shapewalk.io.mocap import read_motion
from shapewalk.workflows.scenes import Scene, read_scenes
from shapewalk.workflows.train_network.backdrops import Backdrops
from shapewalk.workflows.train_network.examples import Example, empty_example, person_example
from shapewalk.workflows.train_network.makehuman import MakeHuman
from shapewalk.workflows.train_network.outfits import outfit_of
from shapewalk.workflows.train_network.photographs import Photograph, read_photographs
from shapewalk.workflows.train_network.skinning import Skin
from shapewalk.workflows.train_network.sprites import (
    Sprite,
    labelled_sprites,
    photographed_sprite,
    rendered_sprite,
)

BATCH = 24
# Rendering costs several times what composing does, so each figure is used again and again.
FIRST_SPRITES, NEW_SPRITES, MOST_SPRITES = 900, 2, 12_000
WAITING = 2000  # Examples
# Of this many people, one whose legs cross is preferred. That is when a knee bends most, and when
# it is hardest to say which knee goes with which ankle.
DRAWS = 3
NOBODY_SHARE, SCENE_SHARE, PHOTOGRAPH_SHARE = 0.1, 0.17, 0.2  # The rest is rendered.
TUBE_SHARE = 0.25  # Of rendered figures. With one body alone, its shape would be learned by heart.


@dataclass(frozen=True, eq=False, kw_only=True)
class Material:
    motions: Sequence[Motion]
    backgrounds: Sequence[np.ndarray]  # Photographs with nobody in them
    people: Sequence[Sequence[Photograph]] = ()  # Each set is drawn on by the root of its size.
    scenes: Sequence[Scene] = ()  # Only their walkers are used, cut out.
    body: MakeHuman | None = None

    @classmethod
    def read(
        cls,
        captures: Sequence[Path],
        backgrounds: Sequence[Path],
        people: Sequence[Path],
        scenes: Sequence[Path],
        body: Path | None,
    ) -> Self:
        """From BVH files, and folders of each of the rest."""
        pictures = [read_image(path) for folder in backgrounds for path in images_in(folder)]
        return cls(
            motions=[read_motion(path) for path in captures],
            backgrounds=pictures,
            people=[list(read_photographs(folder)) for folder in people],
            scenes=read_scenes(*scenes),
            body=MakeHuman.read(body) if body else None,
        )

    def batches(self, rng: np.random.Generator) -> Iterator[dict[str, np.ndarray]]:
        """The fields of `Example`, stacked."""
        backdrops = Backdrops(self.backgrounds, rng)
        outfits = [o for each in self.people for p in each if (o := outfit_of(p, rng))]
        real = [[photographed_sprite(p) for p in each] for each in self.people if each]
        cut_outs = [sprite for each in real for sprite in each if sprite.masked]
        labelled = [sprite for scene in self.scenes for sprite in labelled_sprites(scene)]
        skin = Skin(self.body) if self.body else None

        def figure() -> Sprite:
            own_skin = None if rng.random() < TUBE_SHARE else skin
            return rendered_sprite(self.motions, outfits, own_skin, rng)

        rendered = [figure() for _ in range(FIRST_SPRITES)]
        roots = np.sqrt([len(each) for each in real])
        shares = [*PHOTOGRAPH_SHARE * roots / roots.sum(), SCENE_SHARE * bool(labelled)]
        pools, shares = [*real, labelled, rendered], [*shares, 1 - sum(shares) - NOBODY_SHARE]

        def example() -> Example:
            others = cut_outs if cut_outs and rng.random() < 0.3 else rendered
            if rng.random() < NOBODY_SHARE:
                return empty_example(others[rng.integers(len(others))], backdrops, rng)
            pool = pools[rng.choice(len(pools), p=np.divide(shares, sum(shares)))]
            drawn = [pool[n] for n in rng.integers(len(pool), size=DRAWS)]
            sprite = next((each for each in drawn if each.legs_cross), drawn[0])
            return person_example(sprite, others, backdrops, rng)

        waiting: list[Example] = []
        while True:
            rendered += [figure() for _ in range(NEW_SPRITES)]
            del rendered[:-MOST_SPRITES]
            fresh = [example() for _ in range(BATCH // 2)]
            waiting += fresh
            # Composing is costly too, so each example comes once more, mirrored and much later.
            again = (
                waiting.pop(rng.integers(len(waiting))).mirrored()
                if len(waiting) > WAITING
                else example()
                for _ in fresh
            )
            columns = zip(*fresh, *again, strict=True)
            yield dict(zip(Example._fields, map(np.array, columns), strict=True))
