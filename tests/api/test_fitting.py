import pickle

import cv2
import numpy as np
import pytest

import shapewalk as sw
from contour_scenes import BACKGROUND, compiled_depth_cue, example, picture
from shapewalk.results import Body
from shapewalk.view.shapes import draw_steps
from shapewalk.workflows.evaluation.contours import filled

QUICK = {"preset": "published", "particles": 2000}
TIMES = np.arange(0.2, 2.25, 0.1).round(1).tolist()


def leg_error(fit, truth):
    """The mean error of knees and ankles, under the better naming of left and right."""
    return min(
        np.mean(
            [
                np.hypot(*(fit.joints[f"{ours}_{name}"][:2] - truth.joints[f"{theirs}_{name}"]))
                for ours, theirs in zip(sides, ("left", "right"), strict=True)
                for name in ("knee", "ankle")
            ]
        )
        for sides in (("left", "right"), ("right", "left"))
    )


@pytest.mark.parametrize(("options", "least"), [({}, 0.85), (QUICK, 0.7)])
@pytest.mark.parametrize("hint", ["box", "mask", "background", None])
def test_each_hint_finds_the_walker(hint, options, least):
    truth = picture()
    hints = {"box": truth.box, "mask": truth.mask, "background": BACKGROUND}
    fit = sw.fit(truth.image, **({hint: hints[hint]} if hint else {}), **options)
    assert isinstance(fit, Body)
    assert truth.overlap(fit.parts) > least
    by_colour_alone = options and hint in ("box", None)
    assert leg_error(fit, truth) < (16 if by_colour_alone else 8)  # Of a height of 190
    assert truth.overlap(fit.posterior.mesh.polygons(fit.mean)) > 0.7


@pytest.mark.parametrize("options", [{}, QUICK])
def test_either_facing_is_found(options):
    truth = picture()
    right = sw.fit(truth.image, mask=truth.mask, **options)
    left = sw.fit(truth.image[:, ::-1], mask=truth.mask[:, ::-1], **options)
    assert np.cos(np.radians(right.heading)) > 0.7
    assert np.cos(np.radians(left.heading)) < -0.7
    assert "right_wrist" in right.joints
    assert "left_wrist" in left.joints


def test_a_mask_is_obeyed_against_the_picture():
    truth, other = picture(), picture(1.35)
    parts = sw.fit(truth.image, mask=other.mask).parts
    assert other.overlap(parts) > 0.96  # The rest is the rounding of `filled`.


def test_a_box_chooses_among_the_people_in_a_mask():
    first, second = picture(0.4), picture(2.0)
    image = np.where(first.mask[..., None], first.image, second.image)
    for truth in (first, second):
        assert (
            truth.overlap(sw.fit(image, mask=first.mask | second.mask, box=truth.box).parts) > 0.9
        )


def test_masks_of_any_type_and_grey_images_are_taken():
    truth = picture()
    grey = cv2.cvtColor(truth.image, cv2.COLOR_BGR2GRAY)
    masks = [truth.mask, truth.mask * np.uint8(255), truth.mask * 0.8 + 0.1, truth.mask * 7]
    heads = [sw.fit(grey, mask=np.asfortranarray(mask)).parts["head"] for mask in masks]
    assert all(np.array_equal(head, heads[0]) for head in heads)


def test_the_population_is_summarised_and_repeatable():
    truth = picture()
    fit, again, other = (
        sw.fit(truth.image, box=truth.box, rng=seed, record_steps=True) for seed in (1, 1, 2)
    )
    landmarks = len(fit.mean)
    assert fit.samples.shape == (len(fit.weights), landmarks, 2)
    assert fit.mean == pytest.approx(np.average(fit.samples, 0, fit.weights), abs=1e-3)
    assert (fit.samples == fit.mode).all(axis=(1, 2)).any()
    assert (np.linalg.eigvalsh(fit.covariances) > 0).all()
    assert 1 <= fit.effective_sample_size <= len(fit.weights)
    assert len(np.unique(fit.samples[:, 0, 0])) > 0.25 * len(
        fit.weights
    )  # The head is not depleted.
    assert [len(step.mean) for step in fit.posterior.steps] == list(range(1, landmarks + 1))
    assert draw_steps(truth.image, fit.posterior).any()
    assert np.array_equal(fit.samples, again.samples)
    assert not np.array_equal(fit.samples, other.samples)


def test_a_fit_can_go_to_another_process():
    fit = sw.fit(picture().image, box=picture().box)
    assert np.array_equal(pickle.loads(pickle.dumps(fit)).mean, fit.mean)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"box": (900, 10, 50, 150)}, "lies off the image, which is 400 × 260"),
        ({"box": (10, 10, 50, -3)}, "needs a width"),
        ({"box": (10, 10, 50)}, "box has shape"),
        ({"box": (10, np.nan, 50, 99)}, "box holds NaN"),
        ({"box": (-1e30, -1e30, 2e30, 2e30)}, "far larger"),
        ({"mask": np.ones((20, 30))}, "mask is 30 × 20, but the image is 400 × 260"),
        ({"mask": np.zeros((260, 400))}, "mask is empty"),
        ({"mask": np.eye(260, 400)[:, ::-1] * (np.arange(400) > 395)}, "16 pixels tall"),
        ({"background": BACKGROUND[1:]}, "background is 400 × 259"),
        ({"preset": "paper"}, "preset is 'paper'"),
        ({"particles": 10**9}, "particles is"),
        ({"particle": 5}, "particle is not an option"),
        ({"image_cues": ["depth"]}, "image_cues is"),
        ({"cues": [3]}, "cues is"),
        ({"model": "missing.npz"}, "missing.npz"),
        ({"cues": [lambda triangles, part: 0.0]}, "a cue's result has shape"),
        ({"cues": [lambda triangles, part: np.full(len(triangles), np.nan)]}, "holds NaN"),
    ],
)
def test_bad_arguments_get_a_plain_message(choices, message):
    with pytest.raises((ValueError, TypeError), match=message):
        sw.fit(picture().image, **{"box": picture().box, **choices})


def test_an_empty_picture_says_what_to_pass():
    with pytest.raises(sw.InputError, match="--box"):
        sw.fit(BACKGROUND)
    with pytest.raises(sw.InputError, match="is 1 × 1"):
        sw.fit(BACKGROUND[:1, :1], background=BACKGROUND[:1, :1])
    with pytest.raises(sw.InputError, match="Found no person there"):
        sw.fit(np.full_like(BACKGROUND, 90), box=picture().box)


@pytest.mark.parametrize(("options", "least"), [({}, 0.9), ({**QUICK, "particles": 700}, 0.7)])
@pytest.mark.parametrize("hint", [None, "background", "masks"])
def test_each_frame_of_a_clip_is_fitted(hint, options, least):
    truths = [picture(time) for time in TIMES]
    hints = {"background": BACKGROUND, "masks": [truth.mask for truth in truths]}
    given = {hint: hints[hint]} if hint else {}
    fits = list(sw.fit_frames([truth.image for truth in truths], fps=10, **given, **options))
    assert [fit.frame for fit in fits] == list(range(len(TIMES)))
    assert fits[5].time == pytest.approx(0.5)
    assert np.mean([truths[fit.frame].overlap(fit.parts) for fit in fits]) > least


def test_threads_and_a_region_change_nothing_but_where_to_look():
    frames = [picture(time).image for time in TIMES[8:12]]
    options = {"fps": 10, "background": BACKGROUND, "region": (60, 10, 300, 245)}
    one, two = (list(sw.fit_frames(frames, threads=n, **options, **QUICK)) for n in (1, 2))
    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(one, two, strict=True))
    assert picture(TIMES[8]).overlap(one[0].parts) > 0.7


def test_nobody_gives_no_fits_and_too_few_masks_an_error():
    assert not list(sw.fit_frames([BACKGROUND] * 5, fps=10))
    assert not list(sw.fit_frames([BACKGROUND] * 5, fps=10, **QUICK))
    with pytest.raises(sw.InputError, match="1 masks, but the video has 5 frames"):
        sw.fit_frames([BACKGROUND] * 5, fps=10, masks=[picture().mask])


def test_each_frame_gets_its_own_cues():
    asked = set()

    def cues_for(index):
        return [lambda triangles, part: asked.add((index, part)) or np.zeros(len(triangles))]

    frames = [picture().image] * 2
    assert len(list(sw.fit_frames(frames, fps=10, background=BACKGROUND, cues_for=cues_for))) == 2
    assert {(0, "head"), (1, "forearm")} <= asked


def test_a_depth_cue_gives_the_same_fit_in_python_and_in_cython(tmp_path):
    depth_example = example("depth_cue/in_python.py")
    image, depth, box = depth_example["scene"]()
    python, cython = (
        depth_example["fit_by_depth"](make_cue, image, depth, box)
        for make_cue in (depth_example["depth_cue"], compiled_depth_cue(tmp_path))
    )
    assert python.mean == pytest.approx(cython.mean, abs=2)  # A rounding may change a draw.
    inside = filled(cython.parts.values(), depth.shape)
    assert (depth[inside] == depth_example["PERSON_M"]).mean() > 0.8


def test_another_object_is_fitted_from_its_own_model_file(tmp_path):
    assert example("fit_dividers.py")["main"](tmp_path) < 12  # Of a length of 200 px
