import pickle
import struct
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import add_silence, cut, encode, grainy, number_of, numbered_frames, save_picture
from shapewalk.errors import CutShortError, InputError
from shapewalk.io.quicktime import focal_35mm_of
from shapewalk.io.video import open_video

FRAMES = numbered_frames()
TIMES = np.arange(len(FRAMES)) / 25
CODING_ERROR = 4  # Mean grey levels lost to compression and chroma subsampling.
FASTSTART = {"movflags": "+faststart"}


def assert_shows(video, frames=FRAMES, times=TIMES, **options):
    clip = open_video(video, **options)
    read = list(clip.read())
    assert [frame.index for frame in read] == list(range(len(frames)))
    assert [frame.time for frame in read] == pytest.approx(times, abs=1e-3)
    assert clip.size == frames[0].shape[1::-1]
    assert len(clip) == len(frames)
    errors = np.abs(np.array([frame.image for frame in read], int) - frames).mean(axis=(1, 2, 3))
    assert errors.max() < CODING_ERROR
    assert clip.broken is None


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("a.mov", {"audio_s": 2}),
        ("a.mkv", {"audio_s": 2}),
        ("a.mts", {"audio_s": 0.8}),
        ("a.ts", {}),
        ("a.avi", {}),
        ("a.mp4", {"options": {"x264-params": "bframes=3:b-adapt=0"}}),
        ("a.avi", {"options": {"x264-params": "bframes=3:b-adapt=0"}}),
        ("a.mp4", {"container_options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("a.mkv", {"container_options": {"live": "1"}}),
        ("a.mp4", {"pix_fmt": "yuv420p10le"}),
        ("a.mp4", {"pix_fmt": "yuv420p10le", "settings": {"color_trc": 18}}),
        ("a.mp4", {"codec": "libx265", "options": {"x265-params": "log-level=0:crf=12"}}),
        ("a.webm", {"codec": "libvpx-vp9", "options": {"lossless": "1", "cpu-used": "8"}}),
        ("a.mp4", {"codec": "libsvtav1", "options": {"crf": "8", "preset": "11"}}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("a.avi", {"codec": "rawvideo", "pix_fmt": "bgr24"}),
    ],
    ids=str,
)
def test_every_codec_and_container_gives_the_same_frames(tmp_path, name, settings):
    # As root, SVT-AV1 gives the thread that calls it real-time priority, for good.
    with ThreadPoolExecutor(1) as apart:
        assert_shows(apart.submit(encode, tmp_path / name, FRAMES, **settings).result())


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_display_matrix_is_followed(tmp_path, quarters, mirrored):
    stored = np.rot90(FRAMES[:, :, ::-1] if mirrored else FRAMES, -quarters, axes=(1, 2))
    assert_shows(encode(tmp_path / "a.mp4", stored, matrix=(90 * quarters, mirrored)))


@pytest.mark.parametrize("quarters", [0, 1])
def test_non_square_pixels_come_in_displayed_proportions(tmp_path, quarters):
    turned = np.rot90(FRAMES, -quarters, axes=(1, 2))
    narrow = [cv2.resize(frame, None, fx=0.5, fy=1) for frame in turned]
    wide_pixels = {"sample_aspect_ratio": Fraction(2)}
    assert_shows(encode(tmp_path / "a.mp4", narrow, settings=wide_pixels, matrix=(90 * quarters,)))


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le"])
@pytest.mark.parametrize("colour_range", [1, 2], ids=["limited", "full"])
@pytest.mark.parametrize("max_pixels", [None, 32 * 32])
def test_colours_follow_the_videos_own_matrix_and_range(
    tmp_path, pix_fmt, colour_range, max_pixels
):
    colour, tags = (30, 220, 60), {"colorspace": 1, "color_range": colour_range}
    frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), colour, np.uint8), "bgr24")
    frame = frame.reformat(format=pix_fmt, dst_colorspace="ITU709", dst_color_range=colour_range)
    with av.open(tmp_path / "a.mkv", "w") as file:
        stream = file.add_stream("ffv1", 25, width=64, height=64, pix_fmt=pix_fmt, **tags)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    (read,) = open_video(tmp_path / "a.mkv").read(max_pixels=max_pixels)
    assert read.image[9, 9].tolist() == pytest.approx(colour, abs=CODING_ERROR)


def test_odd_sizes_are_kept(tmp_path):
    frames = numbered_frames(size=(97, 65))
    assert_shows(encode(tmp_path / "a.mkv", frames, pix_fmt="yuv444p"), frames)


def test_grey_video_comes_as_three_equal_channels(tmp_path):
    grey = FRAMES[..., 1:2].repeat(3, axis=3)
    assert_shows(encode(tmp_path / "a.mkv", grey, codec="ffv1", pix_fmt="gray"), grey)


def test_pq_video_gets_its_contrast_back(tmp_path):
    power = ((FRAMES / 255) ** 2.4 * 203 / 10000) ** 0.1593017578125
    codes = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    stored = np.round(255 * codes + 1).astype(np.uint8)
    assert_shows(
        encode(tmp_path / "a.mp4", stored, pix_fmt="yuv420p10le", settings={"color_trc": 16})
    )


def test_interlaced_video_shows_a_moving_thing_once(tmp_path):
    frames = np.zeros((6, 64, 160, 3), np.uint8)
    for number, frame in enumerate(frames):
        frame[1::2, 24 * number : 24 * number + 8] = 255
        frame[0::2, 24 * number + 12 : 24 * number + 20] = 255
    path = encode(tmp_path / "a.mts", frames, options={"x264-params": "bff=1"})
    read = list(open_video(path).read())
    assert [frame.time for frame in read] == pytest.approx(TIMES[:6])
    for frame in read[1:-1]:
        lit = np.flatnonzero(frame.image[8:-8].mean(axis=(0, 2)) > 64)
        assert lit.tolist() == list(range(24 * frame.index, 24 * frame.index + 8))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_come_from_the_timestamps_and_start_at_zero(tmp_path, name):
    times = np.cumsum([0] + [0.04] * 8 + [0.2, 0.03, 0.05, 0.4] + [0.04] * 7)
    path = encode(tmp_path / name, FRAMES, times=times + 3)
    assert_shows(path, times=times)
    assert open_video(path).fps == pytest.approx(25, rel=0.01)


def test_time_runs_on_through_recordings_joined_end_to_end(tmp_path):
    halves = [encode(tmp_path / "a.ts", half).read_bytes() for half in np.split(FRAMES, 2)]
    (tmp_path / "a.ts").write_bytes(b"".join(halves))
    assert_shows(tmp_path / "a.ts")


@pytest.mark.parametrize("fps", [1, 15, 240])
def test_the_rate_is_found_from_millisecond_timestamps(tmp_path, fps):
    assert open_video(encode(tmp_path / "a.mkv", FRAMES, fps=fps)).fps == pytest.approx(fps, 0.01)


def test_slow_motion_rescales_time(tmp_path):
    path = encode(tmp_path / "a.mp4", FRAMES)
    assert_shows(path, times=TIMES / 8, slowmo=8)
    assert open_video(path, slowmo=8).fps == pytest.approx(200)


def test_a_given_rate_overrides_the_timestamps(tmp_path):
    assert_shows(encode(tmp_path / "a.mp4", FRAMES), times=TIMES / 2, fps=50)


def test_a_bare_stream_asks_for_its_rate(tmp_path):
    path = encode(tmp_path / "a.h264", FRAMES)
    with pytest.raises(InputError, match="--fps"):
        open_video(path)
    assert_shows(path, fps=25)


@pytest.mark.parametrize("claimed", [0, 7, 500])
def test_a_wrong_frame_count_in_the_header_is_ignored(tmp_path, claimed):
    path = encode(tmp_path / "a.avi", FRAMES, codec="mjpeg", pix_fmt="yuvj420p")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, claimed)
    struct.pack_into("<I", data, data.index(b"strh") + 40, claimed)
    path.write_bytes(data)
    assert_shows(path)


def test_frames_trimmed_by_an_edit_list_are_not_counted(tmp_path):
    path = encode(tmp_path / "a.mp4", FRAMES, times=TIMES - 0.2)
    assert_shows(path, FRAMES[5:], TIMES[:-5])


def test_a_recording_that_starts_between_key_frames_begins_at_the_next(tmp_path):
    path = encode(tmp_path / "a.ts", FRAMES, options={"x264-params": "keyint=10:scenecut=0"})
    with av.open(path) as file:
        fourth = [packet.pos for packet in file.demux()][3]
    path.write_bytes(path.read_bytes()[fourth:])
    assert_shows(path, FRAMES[10:], TIMES[:10])


def test_latin_1_metadata_is_harmless(tmp_path):
    path = encode(tmp_path / "a.mp4", FRAMES, title="cafXX")
    path.write_bytes(path.read_bytes().replace(b"cafXX", b"caf\xe9\xe8"))
    assert_shows(path)


@pytest.mark.parametrize("name", ["a b é 歩行.mp4", "100%d.mp4", "pipe:0.mp4", "concat:a.mp4"])
def test_a_name_is_never_a_protocol_or_a_pattern(tmp_path, monkeypatch, name):
    encode(tmp_path / "a.mov", FRAMES).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert_shows(name)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
@pytest.mark.parametrize("open_gop", [0, 1])
def test_part_of_a_clip_keeps_its_numbers_and_times(tmp_path, name, open_gop):
    gops = {"x264-params": f"keyint=6:bframes=2:b-adapt=0:open-gop={open_gop}"}
    path = encode(tmp_path / name, FRAMES, options=gops)
    for first in range(19):
        clip = open_video(path, start=first / 25, end=(first + 2) / 25)
        read = [(f.index, number_of(f.image), round(f.time * 25, 3)) for f in clip.read()]
        assert read == [(first,) * 3, (first + 1,) * 3]
        assert clip.broken is None


@given(
    st.integers(0, 150), st.integers(0, 100), st.integers(4000, 10**5), st.booleans(), st.booleans()
)
def test_a_reduced_region_maps_back_to_the_displayed_picture(tmp_path, x, y, pixels, crop, filed):
    picture = np.zeros((245, 333, 3), np.uint8)
    picture[150:190, 240:280] = 255
    video = [picture]
    if filed:
        video = encode(tmp_path / "a.mkv", video, codec="ffv1", pix_fmt="yuv444p")
    (frame,) = open_video(video, fps=1, region=(x, y, 400, 400) if crop else None).read(
        max_pixels=pixels
    )
    moments = cv2.moments(frame.image[..., 1])
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    # Whole sides can't keep the proportions exactly.
    assert frame.displayed(centre) == pytest.approx([259.5, 169.5], abs=0.25 * frame.scale)
    assert frame.image[..., 0].size <= 1.01 * pixels
    assert frame.image.flags.c_contiguous


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("share", [0.45, 0.6, 0.73])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {"container_options": FASTSTART}),
        ("a.mp4", {"container_options": FASTSTART, "audio_s": 1.6}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx-vp9", "options": {"cpu-used": "8", "deadline": "realtime"}}),
        ("a.ts", {}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
    ids=str,
)
def test_a_file_cut_short_gives_its_good_frames_and_then_says_where(
    tmp_path, name, settings, share, threads
):
    path = cut(encode(tmp_path / name, grainy(numbered_frames(40)), **settings), share)
    clip = open_video(path, threads=threads)
    numbers = [number_of(frame.image) for frame in clip.read()]
    assert 2 < len(numbers) < 36
    assert numbers == pytest.approx(range(len(numbers)), abs=0 if name != "a.webm" else 1)
    with pytest.raises(CutShortError, match=f"{name} .* at {len(numbers) / 25:.2f} s") as raised:
        clip.checked(numbers)
    assert pickle.loads(pickle.dumps(raised.value)).results == numbers


def test_an_mp4_cut_between_two_frames_is_noticed(tmp_path):
    path = encode(tmp_path / "a.mp4", FRAMES, container_options=FASTSTART)
    with av.open(path) as file:
        boundary = [packet.pos for packet in file.demux()][12]
    path.write_bytes(path.read_bytes()[:boundary])
    clip = open_video(path)
    with pytest.raises(CutShortError):
        list(clip.checked_lazily(clip.read()))


def test_a_transport_stream_cut_between_two_packets_is_noticed(tmp_path):
    path = encode(tmp_path / "a.ts", grainy(numbered_frames(size=(160, 120))))
    with av.open(path) as file:
        inside_a_frame = [packet.pos for packet in file.demux()][12] + 5 * 188
    path.write_bytes(path.read_bytes()[:inside_a_frame])
    clip = open_video(path)
    with pytest.raises(CutShortError):
        list(clip.checked_lazily(clip.read()))


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_decoding_goes_on_past_a_lost_frame_and_says_where(tmp_path, name):
    path = encode(
        tmp_path / name, grainy(FRAMES), options={"x264-params": "keyint=5:bframes=0:scenecut=0"}
    )
    with av.open(path) as file:
        eighth = [packet.pos for packet in file.demux()][7]
    data = path.read_bytes()
    path.write_bytes(data[:eighth] + bytes(200) + data[eighth + 200 :])
    whole, rest = open_video(path), open_video(path, start=0.4)
    read = [(f.index, number_of(f.image)) for f in whole.checked_lazily(whole.read())]
    assert read[:7] + read[-10:] == [(n, n) for n in (*range(7), *range(10, 20))]
    assert min(whole.damaged_at) == pytest.approx(0.28)
    assert [frame.index for frame in rest.checked_lazily(rest.read())] == list(range(10, 20))
    assert not rest.damaged_at


def test_a_file_whose_end_was_never_filled_in_is_cut_short(tmp_path):
    path = encode(tmp_path / "a.mp4", grainy(FRAMES), container_options=FASTSTART)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    clip = open_video(path)
    with pytest.raises(CutShortError):
        list(clip.checked_lazily(clip.read()))


def joined(tmp_path, *sizes):
    parts = [
        encode(
            tmp_path / "a.ts", numbered_frames(10, size), times=TIMES[:10] + 1 + 0.4 * at
        ).read_bytes()
        for at, size in enumerate(sizes)
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    return tmp_path / "a.ts"


def test_a_change_of_proportions_stops_the_clip_and_start_takes_the_rest(tmp_path):
    path = joined(tmp_path, (96, 64), (96, 48))
    whole, rest = open_video(path), open_video(path, start=0.4, rotate=90)
    assert len(list(whole.read())) == 10
    assert "changes its proportions at 0.40 s" in str(whole.broken)
    assert [frame.image.shape for frame in rest.checked_lazily(rest.read())] == [(96, 48, 3)] * 10


def test_a_change_of_size_alone_does_no_harm(tmp_path):
    assert_shows(joined(tmp_path, (96, 64), (192, 128)), np.concatenate([FRAMES[:10]] * 2))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [False, True])
def test_rotate_turns_clockwise_and_mirror_comes_after(tmp_path, degrees, mirror):
    filmed = np.rot90(FRAMES[:, :, ::-1] if mirror else FRAMES, degrees // 90, axes=(1, 2))
    assert_shows(list(filmed), fps=Fraction(25), rotate=degrees, mirror=mirror)
    tagged = encode(tmp_path / "a.mp4", np.rot90(filmed, -1, axes=(1, 2)), matrix=(90,))
    assert_shows(tagged, rotate=degrees, mirror=mirror)


def test_the_default_stream_is_read_and_not_a_preview_before_it(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as file:
        sizes = (32, 32), (96, 64)
        streams = [file.add_stream("ffv1", 25, width=w, height=h, pix_fmt="bgr0") for w, h in sizes]
        streams[0].disposition, streams[1].disposition = 0, av.stream.Disposition.default.value
        for stream in streams:
            for number, image in enumerate(FRAMES):
                frame = av.VideoFrame.from_ndarray(image, "bgr24")
                frame.pts = number
                file.mux(stream.encode(frame))
            file.mux(stream.encode(None))
    assert_shows(tmp_path / "a.mkv")


def atom(name, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), name) + b"".join(parts)


def with_atom(path, added, *parents):
    """Append to the innermost of these nested atoms, which must follow the frames in the file."""
    data = bytearray(path.read_bytes())
    start = data.rindex(b"moov") - 4
    for parent in parents:
        start = data.index(parent, start + 4) - 4
        (size,) = struct.unpack_from(">I", data, start)
        struct.pack_into(">I", data, start, size + len(added))
    data[start + size : start + size] = added
    path.write_bytes(data)
    return path


def test_a_clean_aperture_crops_the_picture(tmp_path):
    aperture = atom(b"clap", struct.pack(">8i", 80, 1, 56, 1, 2, 1, 0, 1))
    parents = b"moov trak mdia minf stbl stsd avc1".split()
    path = with_atom(encode(tmp_path / "a.mp4", FRAMES), aperture, *parents)
    assert_shows(path, FRAMES[:, 4:60, 10:90])


@pytest.mark.parametrize(
    ("kind", "value", "focal"),
    [(1, b"26", 26), (21, b"\0\x1a", 26), (23, struct.pack(">f", 26), 26), (1, b"0", None)],
)
def test_an_iphones_lens_is_read_from_its_video_track(tmp_path, kind, value, focal):
    path = encode(tmp_path / "a.mov", FRAMES)
    assert open_video(path).focal_35mm is None
    with_atom(path, lens_metadata(kind, value), b"moov", b"trak")
    assert open_video(path, rotate=90).focal_35mm == focal


@given(st.integers(0, 250), st.binary(min_size=1, max_size=8))
def test_damaged_metadata_gives_a_possible_lens_or_none(tmp_path, at, junk):
    data = atom(b"moov", atom(b"trak", lens_metadata(1, b"26")))
    (tmp_path / "a.mov").write_bytes(data[:at] + junk + data[at + len(junk) :])
    focal = focal_35mm_of(tmp_path / "a.mov")
    assert focal is None or 8 <= focal <= 1200


def lens_metadata(kind, value):
    names = b"lens_model", b"focal_length.35mm_equivalent"
    keys = [atom(b"mdta", b"com.apple.quicktime.camera." + name) for name in names]
    item = atom((2).to_bytes(4), atom(b"data", struct.pack(">II", kind, 0), value))
    handler = atom(b"hdlr", bytes(8), b"mdta", bytes(14))
    return atom(b"meta", handler, atom(b"keys", (2).to_bytes(8), *keys), atom(b"ilst", item))


@pytest.mark.parametrize(
    ("name", "size", "count", "damaged_at"),
    [
        ("field-coded.mts", (160, 64), 60, []),
        ("clean-aperture.mp4", (560, 400), 97, []),
        ("preview-first.mkv", (640, 480), 97, []),
        ("one-bad-frame.mp4", (640, 480), 97, [0.72]),
    ],
)
def test_awkward_real_files_read_whole_and_in_part(shared, name, size, count, damaged_at):
    clip = open_video(path := shared / "data" / "files" / name)
    read = list(clip.checked_lazily(clip.read(max_pixels=9999)))
    assert (clip.size, len(clip), clip.fps) == (size, count, pytest.approx(25))
    assert [(f.index, round(f.time * 25, 3)) for f in read] == [(n, n) for n in range(count)]
    assert sorted(clip.damaged_at) == pytest.approx(damaged_at)
    part = list(open_video(path, start=1.2, end=1.6).read(max_pixels=9999))
    assert [frame.index for frame in part] == list(range(30, 40))
    assert np.array_equal(part[3].image, read[33].image)


def test_the_part_before_a_cut_reads_without_complaint(tmp_path):
    clip = open_video(cut(encode(tmp_path / "a.mkv", grainy(FRAMES)), 0.7), end=0.2)
    assert len(list(clip.checked_lazily(clip.read()))) == 5


@given(st.sampled_from(["a.mp4", "a.mkv", "a.ts"]), st.integers(0, 10**6), st.binary(min_size=4))
def test_damaged_bytes_give_frames_in_order_or_a_plain_error(tmp_path, name, at, junk):
    data = bytearray(encode(tmp_path / name, FRAMES[:8]).read_bytes())
    data[at % len(data) : at % len(data) + len(junk)] = junk
    (tmp_path / name).write_bytes(data)
    try:
        clip = open_video(tmp_path / name)
        assert (np.diff([frame.time for frame in clip.checked_lazily(clip.read())]) > 0).all()
    except InputError as error:
        assert name in str(error)


def test_files_without_video_get_one_sentence_that_names_them(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("Not a film.\n" * 500)
    (tmp_path / "notes.mp4").write_text("Not a film.\n" * 500)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    (tmp_path / "folder").mkdir()
    cut(encode(tmp_path / "headless.mp4", grainy(FRAMES)), 0.5)
    with av.open(tmp_path / "sound.mp4", "w") as file:
        add_silence(file, 1)
    paths = [*tmp_path.iterdir(), tmp_path / "missing.mp4"]
    encode(tmp_path / "whole.mp4", FRAMES)
    for path in paths:
        with pytest.raises(InputError, match=rf"^[^\n]*{path.name}[^\n]*\.$"):
            open_video(path)


@pytest.fixture
def folder(tmp_path):
    for number, frame in enumerate(FRAMES, 1):
        save_picture(tmp_path / f"{number}.png", frame)
    return tmp_path


def test_a_folder_is_read_in_natural_order_without_its_stray_files(folder):
    for stray in ("notes.txt", "Thumbs.db", "._1.png"):
        (folder / stray).write_text("stray")
    save_picture(folder / "background.png", FRAMES[0, :9])
    assert_shows(folder, fps=25)


@pytest.mark.parametrize(
    "name", ["{seconds:g}.png", "t{seconds:.2f}s.png", "take2.{count}.png", "shot.{count}.png"]
)
def test_frames_are_in_order_of_the_value_in_their_names(tmp_path, name):
    for number, frame in enumerate(FRAMES):
        save_picture(tmp_path / name.format(seconds=number / 8, count=number + 1), frame)
    assert_shows(tmp_path, fps=25)


@pytest.mark.parametrize("bits", [8, 12, 16])
@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("as_pages", [False, True])
def test_any_depth_of_frames_or_pages_gives_the_same_video(tmp_path, bits, grey, as_pages):
    shown = FRAMES[..., 1:2].repeat(3, axis=3) if grey else FRAMES.copy()
    shown[0] //= 8  # A dark frame must not be brightened, nor set the depth.
    stored = shown[..., 0] if grey else shown
    stored = stored if bits == 8 else stored.astype(np.uint16) << (bits - 8)
    if as_pages:
        cv2.imwritemulti(str(tmp_path / "a.tif"), list(stored))
    for number, frame in enumerate([] if as_pages else stored):
        save_picture(tmp_path / f"{number}.png", frame)
    assert_shows(tmp_path / "a.tif" if as_pages else tmp_path, shown, fps=25)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pages_that_are_cut_short_say_so(tmp_path):
    cv2.imwritemulti(str(tmp_path / "a.tif"), list(grainy(FRAMES)))
    clip = open_video(cut(tmp_path / "a.tif", 0.52), fps=25)
    assert len(list(clip.read())) == 10
    assert "cut short" in str(clip.broken)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.integers(0, 10**4), st.binary(min_size=1, max_size=4), st.sampled_from(["u1", "u2"]))
def test_damaged_pages_give_frames_or_a_plain_error(tmp_path, at, junk, depth):
    cv2.imwritemulti(str(path := tmp_path / "a.tif"), list(FRAMES[:3, :4, :6].astype(depth)))
    data = path.read_bytes()
    path.write_bytes(data[: at % len(data)] + junk + data[at % len(data) + len(junk) :])
    try:
        clip = open_video(path, fps=25)
        assert all(f.image.shape[1::-1] == clip.size for f in clip.checked_lazily(clip.read()))
    except InputError as error:
        assert "a.tif" in str(error) or "Frame" in str(error)


def test_a_folder_asks_for_its_rate_only_where_time_matters(folder):
    with pytest.raises(InputError, match="--fps"):
        open_video(folder)
    assert not open_video(folder, needs_time=False).timed


def test_two_series_in_one_folder_are_not_mixed(folder):
    for number, frame in enumerate(FRAMES):
        save_picture(folder / f"mask{number}.png", frame)
    with pytest.raises(InputError, match="more than one series"):
        open_video(folder, fps=25)


def test_a_frame_of_another_size_is_named(folder):
    save_picture(folder / "7.png", FRAMES[0, :30])
    with pytest.raises(InputError, match=r"7\.png is 96 × 30, but the first frame is 96 × 64"):
        list(open_video(folder, fps=25).read())


def test_a_damaged_picture_cuts_a_folder_short(folder):
    cut(folder / "11.png", 0.5)
    clip = open_video(folder, fps=25)
    assert len(list(clip.read())) == 10
    assert "11.png" in str(clip.broken)


def test_arrays_of_any_layout_are_frames():
    assert_shows(list(FRAMES), fps=25)
    assert_shows(np.asfortranarray(FRAMES), fps=25)
    assert_shows(FRAMES[..., 0], FRAMES[..., :1].repeat(3, axis=3), fps=25)


@pytest.mark.parametrize(
    ("video", "options", "message"),
    [
        ([], {}, "no pictures"),
        (FRAMES[0], {}, "expected .frames, height, width"),
        (FRAMES / 255, {}, "expected uint8"),
        (iter(FRAMES), {}, "more than once"),
        (FRAMES, {"fps": 0}, "fps is 0"),
        (FRAMES, {"fps": np.nan}, "fps holds NaN"),
        (FRAMES, {"rotate": 45}, "rotate is 45"),
        (FRAMES, {"slowmo": -1}, "slowmo is -1"),
        (FRAMES, {"start": 0.5, "end": 0.2}, "start < end"),
        (FRAMES, {"start": 9}, "its last is at 0.76 s"),
        (FRAMES, {"region": (1e30, 0, 5, 5)}, "which is 96 × 64"),
    ],
)
def test_bad_arguments_are_named(video, options, message):
    with pytest.raises((InputError, TypeError), match=message):
        open_video(video, **{"fps": 25, **options})
