"""Pictures and masks from files, upright as a viewer shows them."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from shapewalk.arguments import check_size
from shapewalk.errors import InputError

FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM")
TIFF_SUFFIXES = {".tif", ".tiff"}
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".webp", ".ppm", ".pgm", ".pbm", *TIFF_SUFFIXES}
SUFFIXES |= {".heic", ".heif", ".avif"}  # To be refused by name: FFmpeg would show one tile.
NEAR_WHITE = 224  # Several levels above this mean soft or noisy edges; labels lie lower.
VOID = 255  # Beside other labels, it marks what belongs to none.
SENSOR_BITS = (8, 10, 12, 14, 16)  # Cameras save these depths in 16-bit files, unscaled.


def is_image(path: str | os.PathLike[str]) -> bool:
    """Whether a file is named as a picture, and is not a video in the pages of a TIFF."""
    return _is_named_as_image(Path(path)) and not is_stack(Path(path))


def is_stack(path: Path) -> bool:
    """Whether a file is a TIFF with more pages than a picture and its preview."""
    if path.suffix.lower() in TIFF_SUFFIXES:
        with suppress(InputError), opened(path) as picture:
            return _has_pages(picture)
    return False


def images_in(folder: str | os.PathLike[str]) -> list[Path]:
    """A folder's pictures, without hidden files, in order of the numbers in their names."""
    from natsort import natsort_keygen, ns  # Slow to load, and a video never needs it.

    try:
        paths = [path for path in Path(folder).iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Can't read the folder {folder}: {error.strerror}.") from error
    paths = sorted(filter(_is_named_as_image, paths))
    # Only a point or comma between two digits can be a decimal one.
    stems = [re.sub(r"(?<!\d)[.,]|[.,](?!\d)", "_", p.stem).replace(",", ".") for p in paths]
    whole = [*map(natsort_keygen(alg=ns.IGNORECASE), stems)]
    decimal = [*map(natsort_keygen(alg=ns.IGNORECASE | ns.FLOAT | ns.NOEXP), stems)]
    # `take2.1` beside `take2.10` shows that the point parts two counts.
    keys = decimal if len({*decimal}) >= len({*whole}) else whole
    return [path for _, path in sorted(zip(keys, paths, strict=True))]


def read_image(path: str | os.PathLike[str]) -> np.ndarray:
    """A picture as `(height, width, 3)` `uint8` BGR. Transparency is ignored."""
    levels = read_levels(path)
    return as_bgr(levels, white_of([levels]))


def read_levels(path: str | os.PathLike[str]) -> np.ndarray:
    """A picture as grey or BGR, at its own depth."""
    with _opened_single(path) as picture:
        return levels_of(picture, Path(path))


def levels_of(picture: Image.Image, path: Path) -> np.ndarray:
    """As `read_levels`, for the current page of a file that is `opened`."""
    check_size(*picture.size, str(path))
    if picture.mode.startswith("RGB") and ";16" in str(getattr(picture, "tile", [])[:1]):
        # Pillow keeps only the upper 8 bits of colour, and 12-bit data has little there.
        page, depth = picture.tell(), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
        _, pages = cv2.imdecodemulti(np.memmap(path, mode="r"), depth, range=(page, page + 1))
        if len(pages):
            return pages[0]
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):
        return np.asarray(picture)
    colour = picture if picture.mode == "RGB" else picture.convert("RGBA")
    return cv2.cvtColor(np.asarray(colour), cv2.COLOR_RGB2BGR)


def white_of(samples: Sequence[np.ndarray]) -> float:
    """The level that stands for white in pictures like these: the top of the depth they use."""
    brightest = max(float(np.nan_to_num(levels).max()) for levels in samples)
    if samples[0].dtype.kind == "f" and brightest < 2:
        return 1.0
    return next((2**bits - 1 for bits in SENSOR_BITS if brightest < 2**bits), brightest)


def as_bgr(levels: np.ndarray, white: float) -> np.ndarray:
    if levels.dtype != np.uint8:
        levels = cv2.convertScaleAbs(np.fmax(levels, 0, dtype=np.float32), alpha=255 / white)
    return levels if levels.ndim == 3 else cv2.cvtColor(levels, cv2.COLOR_GRAY2BGR)


def write_image(path: str | os.PathLike[str], image: np.ndarray) -> None:
    """Save a grey or BGR picture in the format that its suffix names."""
    Path(path).write_bytes(cv2.imencode(Path(path).suffix, image)[1].tobytes())


def read_mask(path: str | os.PathLike[str], shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A mask as `(height, width)` booleans. `shape` is that of the image that it must cover.

    The person is whatever is opaque in a cut-out, brighter than half in a soft or lossy mask,
    and otherwise any label but 0 and `VOID`.
    """
    with _opened_single(path) as picture:
        is_lossy = picture.format == "JPEG"
        levels, are_labels = _mask_levels(ImageOps.exif_transpose(picture), is_lossy)
    if shape is not None and levels.shape != tuple(shape[:2]):
        raise InputError(
            f"The mask {path} is {levels.shape[1]} × {levels.shape[0]}, "
            f"but the image is {shape[1]} × {shape[0]}."
        )
    if is_lossy or len(np.unique(levels[levels > NEAR_WHITE])) > 1:
        return levels > levels.max() / 2
    labelled = (levels != 0) & (levels != VOID)
    # Levels that only line the edge of the white are its smoothing.
    has_area = cv2.erode(labelled.astype(np.uint8), np.ones((3, 3), np.uint8)).any()
    return labelled if are_labels and has_area else levels != 0


def read_labels(path: str | os.PathLike[str]) -> np.ndarray:
    """A grey or palette picture's own numbers, as `(height, width)`."""
    with _opened_single(path) as picture:
        labels = np.array(ImageOps.exif_transpose(picture))
    if labels.ndim != 2:
        raise InputError(f"{path} is a colour picture; expected grey labels.")
    return labels


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """A picture file, not yet decoded. Any fault in using it becomes a sentence that names it."""
    try:
        # check_size has the say on what is too large.
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(Path(path), formats=FORMATS)
        with picture:
            check_size(*picture.size, str(path))
            yield picture
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{path} is not a picture in {', '.join(FORMATS)} format.") from error
    except _DAMAGE as error:
        reason = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise InputError(f"Can't read the picture {path}: {reason}.") from error


@contextmanager
def _opened_single(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    with opened(path) as picture:
        if _has_pages(picture):
            raise InputError(f"{path} has many pages; give it as the video, or give one page.")
        yield picture


def _has_pages(picture: Image.Image) -> bool:
    if picture.format != "TIFF" or not getattr(picture, "is_animated", False):
        return False
    size = picture.size
    picture.seek(1)
    alike = picture.size == size
    picture.seek(0)
    return alike


def _is_named_as_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def _mask_levels(picture: Image.Image, is_lossy: bool) -> tuple[np.ndarray, bool]:
    """One number a pixel, and whether the numbers may be labels."""
    if is_lossy:
        return np.asarray(picture.convert("L")), False
    if picture.mode.startswith(("I", "F", "P")) and picture.mode != "PA":
        return np.asarray(picture), True
    rgba = np.asarray(picture.convert("RGBA"))
    if np.ptp(rgba[..., 3]):
        return rgba[..., 3], False
    return rgba[..., :3].max(axis=2), not np.ptp(rgba[..., :3], axis=2).any()


# What Pillow and OpenCV raise on bytes that are not the picture that they claim to be.
_DAMAGE = (
    EOFError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    Image.DecompressionBombError,
    cv2.error,
)
