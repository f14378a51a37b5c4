import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from footage import cut, grainy, numbered_frames, save_picture
from shapewalk.errors import InputError
from shapewalk.io.images import read_image, read_mask

PICTURE = numbered_frames(1)[0]
GREY = PICTURE[..., 1]
MASK = cv2.ellipse(np.zeros((64, 96), np.uint8), (40, 30), (12, 25), 20, 0, 360, 1, -1)
WITH_VOID = np.where(MASK, 15, 255 * cv2.dilate(MASK, np.ones((7, 7)))).astype(np.uint8)


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (PICTURE, PICTURE),
        (PICTURE * np.uint16(257), PICTURE),
        (np.dstack([PICTURE, np.full_like(GREY, 200)]), PICTURE),
        (GREY, np.dstack([GREY] * 3)),
        (np.rint(PICTURE / 255 * 4095).astype(np.uint16), PICTURE),
        (GREY * np.uint16(257), np.dstack([GREY] * 3)),
    ],
)
@pytest.mark.parametrize("name", ["é 歩 100%d:.png", "a.tif"])
def test_any_depth_and_channels_give_the_same_picture(tmp_path, name, stored, shown):
    assert np.array_equal(read_image(save_picture(tmp_path / name, stored)), shown)


@pytest.mark.parametrize(("orientation", "quarters"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_followed(tmp_path, orientation, quarters):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(PICTURE[..., ::-1], quarters)).save(tmp_path / "a.jpg", exif=exif)
    assert np.abs(read_image(tmp_path / "a.jpg") - PICTURE.astype(int)).mean() < 4


def with_palette(indices, *colours):
    picture = Image.fromarray(indices)
    picture.putpalette(np.ravel(colours).tolist())
    return picture


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("ones.png", Image.fromarray(MASK)),
        ("white.png", Image.fromarray(MASK * 255)),
        ("bits.png", Image.fromarray(MASK > 0)),
        ("deep.png", Image.fromarray(MASK.astype(np.uint16))),
        ("labels.png", Image.fromarray(MASK * (1 + np.arange(96, dtype=np.uint8) % 9))),
        ("blue.png", Image.fromarray(MASK[..., None] * np.uint8([0, 0, 1]))),
        ("palette.png", with_palette(MASK, (0, 0, 0), (128, 0, 0))),
        ("black-on-white.png", with_palette(MASK, (255, 255, 255), (0, 0, 0))),
        ("void.png", Image.fromarray(WITH_VOID)),
        ("void-palette.png", with_palette(WITH_VOID, *[(9, 9, 9)] * 256)),
        ("no-black.png", with_palette(MASK, (68, 1, 84), (253, 231, 37))),
        ("cut-out.png", Image.fromarray(np.dstack([PICTURE, MASK * 255]))),
        ("opaque.png", Image.fromarray(MASK * 255).convert("RGBA")),
        ("lossy.jpg", Image.fromarray(MASK * 255)),
        ("lossy-colour.jpg", Image.fromarray(MASK * 255).convert("RGB")),
    ],
)
def test_every_way_of_saving_a_mask_gives_the_same_mask(tmp_path, name, picture):
    picture.save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name, PICTURE.shape), MASK)


def test_a_lossy_mask_saved_again_as_png_keeps_its_outline(tmp_path):
    noisy = read_image(save_picture(tmp_path / "a.jpg", MASK * 255))
    assert np.array_equal(read_mask(save_picture(tmp_path / "a.png", noisy)), MASK)


def test_a_smoothed_edge_is_not_taken_for_a_label_beside_void(tmp_path):
    smoothed = MASK * 128 + cv2.erode(MASK, np.ones((3, 3))) * 127
    assert np.array_equal(read_mask(save_picture(tmp_path / "a.png", smoothed)), MASK)


def test_a_mask_of_another_size_gives_both_sizes(tmp_path):
    with pytest.raises(InputError, match="96 × 64, but the image is 640 × 480"):
        read_mask(save_picture(tmp_path / "a.png", MASK), (480, 640, 3))


def test_files_that_are_not_whole_pictures_get_one_sentence(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.jpg").write_text("Not a picture.")
    for name in ("half.jpg", "half.png"):
        cut(save_picture(tmp_path / name, grainy(PICTURE[None])[0]), 0.6)
    for path in [*tmp_path.iterdir(), tmp_path / "missing.png"]:
        with pytest.raises(InputError, match=rf"^[^\n]*{path.name}[^\n]*\.$"):
            read_image(path)


@pytest.mark.parametrize("side", [12000, 60000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    data = bytearray(save_picture(tmp_path / "a.png", PICTURE).read_bytes())
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(InputError, match="pixels"):
        read_image(tmp_path / "a.png")
