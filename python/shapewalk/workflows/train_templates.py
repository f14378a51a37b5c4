"""`shapewalk train templates`: from BVH files to a bank of templates."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from shapewalk.body.motion import Motion
from shapewalk.errors import InputError
from shapewalk.io.mocap import read_motion
from shapewalk.keypose.rendering import BankOptions, render_bank, widest_strides
from shapewalk.keypose.templates import TemplateBank


def train_templates(
    captures: Sequence[Path], options: BankOptions, *, key_frames: Sequence[int] = ()
) -> TemplateBank:
    """Templates of the widest strides in these BVH files, or in the folders that hold them.

    For another action, `key_frames` names one frame of each file, or any number of a single file,
    counted from 0 as in the file.
    """
    paths = capture_files(captures)
    if key_frames:
        paths *= len(key_frames) if len(paths) == 1 else 1
        if len(key_frames) != len(paths):
            raise InputError(
                f"There are {len(paths)} BVH files and {len(key_frames)} key frames; give one "
                "--key-frame for each file."
            )
        keys = [_named(*key, options) for key in zip(paths, key_frames, strict=True)]
    else:
        keys = stride_frames(paths, options)
    return render_bank(keys, options, walking=not key_frames)


def capture_files(captures: Sequence[Path]) -> list[Path]:
    """These files, and the BVH files in these folders."""
    return [path for capture in captures for path in _files_in(capture)]


def stride_frames(paths: Sequence[Path], options: BankOptions) -> list[tuple[Motion, int]]:
    """One widest stride of each take in turn, so that a long take does not crowd out the others."""
    turns = zip_longest(*(_strides(path, options) for path in paths))
    return [key for turn in turns for key in turn if key]


def _files_in(capture: Path) -> list[Path]:
    if not capture.is_dir():
        return [capture]
    paths = sorted(path for path in capture.glob("[!.]*") if path.suffix.lower() == ".bvh")
    if not paths:
        raise InputError(f"There is no BVH file in {capture}.")
    return paths


def _strides(path: Path, options: BankOptions) -> list[tuple[Motion, int]]:
    motion = read_motion(path)
    frames = widest_strides(motion, options)
    if not frames:
        raise InputError(
            f"There is no walking stride in {path}; for another action, name its --key-frame."
        )
    return [(motion, frame) for frame in frames]


def _named(path: Path, frame: int, options: BankOptions) -> tuple[Motion, int]:
    motion = read_motion(path)
    reach = options.reach(motion)
    first, last = motion.first_frame + reach, motion.first_frame + len(motion.joints) - 1 - reach
    if last < first:
        raise InputError(f"{path} is too short for a template, which spans {2 * reach + 1} frames.")
    if not first <= frame <= last:
        raise InputError(
            f"The key frame {frame} leaves no room for a template in {path}; expected {first} to "
            f"{last}."
        )
    return motion, frame - motion.first_frame
