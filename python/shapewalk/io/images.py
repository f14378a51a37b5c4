"""Pictures and masks from files, upright as a viewer shows them."""

import os
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from shapewalk.arguments import check_size
from shapewalk.errors import InputError

FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".pbm"}
SUFFIXES |= {".heic", ".heif", ".avif"}  # To be refused by name: FFmpeg would show one tile.
NEAR_WHITE = 224  # Several levels above this mean soft or noisy edges; labels lie lower.


def is_image(path: str | os.PathLike[str]) -> bool:
    """Whether a file is named as a picture."""
    return Path(path).suffix.lower() in SUFFIXES and not Path(path).is_dir()


def images_in(folder: str | os.PathLike[str]) -> list[Path]:
    """A folder's pictures in natural order, 2 before 10, without hidden files."""
    try:
        paths = [path for path in Path(folder).iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Can't read the folder {folder}: {error.strerror}.") from error
    return sorted(filter(is_image, paths), key=_natural_order)


def read_image(path: str | os.PathLike[str]) -> np.ndarray:
    """A picture as `(height, width, 3)` `uint8` BGR. Transparency is ignored."""
    picture = _open(path)
    if picture.mode.startswith("I"):
        grey = cv2.convertScaleAbs(np.asarray(picture, np.float32), alpha=255 / 65535)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    colour = picture if picture.mode == "RGB" else picture.convert("RGBA")
    return cv2.cvtColor(np.asarray(colour), cv2.COLOR_RGB2BGR)


def read_mask(path: str | os.PathLike[str], shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A mask as `(height, width)` booleans. `shape` is that of the image that it must cover.

    The person is whatever is opaque in a cut-out, brighter than half in a soft or lossy mask,
    and otherwise not zero.
    """
    picture = _open(path)
    if shape is not None and (picture.height, picture.width) != tuple(shape[:2]):
        raise InputError(
            f"The mask {path} is {picture.width} × {picture.height}, "
            f"but the image is {shape[1]} × {shape[0]}."
        )
    levels = _mask_levels(picture)
    if picture.format == "JPEG" or len(np.unique(levels[levels > NEAR_WHITE])) > 1:
        return levels > levels.max() / 2
    return levels != 0


def read_labels(path: str | os.PathLike[str]) -> np.ndarray:
    """A grey or palette picture's own numbers, as `(height, width)`."""
    labels = np.array(_open(path))
    if labels.ndim != 2:
        raise InputError(f"{path} is a colour picture; expected grey labels.")
    return labels


def write_image(path: str | os.PathLike[str], image: np.ndarray) -> None:
    """Save a grey or BGR picture in the format that its suffix names."""
    Path(path).write_bytes(cv2.imencode(Path(path).suffix, image)[1].tobytes())


def _mask_levels(picture: Image.Image) -> np.ndarray:
    if picture.format == "JPEG":
        return np.asarray(picture.convert("L"))
    if picture.mode.startswith(("I", "F")):
        return np.asarray(picture)
    rgba = np.asarray(picture.convert("RGBA"))
    if np.ptp(rgba[..., 3]):
        return rgba[..., 3]
    brightness = rgba[..., :3].max(axis=2)
    if picture.mode == "P" and (brightness.all() or not brightness.any()):
        return np.asarray(picture)  # The palette does not say which colour is the background.
    return brightness


def _open(path: str | os.PathLike[str]) -> Image.Image:
    try:
        # check_size has the say on what is too large.
        quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quietly, Image.open(Path(path), formats=FORMATS) as picture:
            check_size(*picture.size, str(path))
            ImageOps.exif_transpose(picture, in_place=True)
            return picture
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{path} is not a picture in {', '.join(FORMATS)} format.") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(f"Can't read the picture {path}: {reason}.") from error


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", path.stem.casefold())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], path.name
