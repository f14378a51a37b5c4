from dataclasses import replace

import cv2
import numpy as np
import pytest

import shapewalk as sw
from processes import shapewalk
from shapewalk.body.figure import Figure
from shapewalk.body.motion import Motion
from shapewalk.body.walker import Walker
from shapewalk.io.mocap import read_motion
from shapewalk.io.tables import read_table
from shapewalk.keypose.relevance import Relevance, shipped_relevance
from shapewalk.keypose.rendering import BankOptions, render_bank, widest_strides
from shapewalk.keypose.search import TABLE_LEVELS
from shapewalk.keypose.templates import TemplateBank, shipped_templates
from shapewalk.models import read_model, write_model
from shapewalk.workflows.evaluation.key_poses import (
    CURVES_PICTURE,
    CURVES_TABLE,
    evaluate_key_poses,
)
from shapewalk.workflows.rendered_scenes import Actor, RenderedScene
from shapewalk.workflows.scenes import read_scenes
from shapewalk.workflows.train_relevance import relevance_examples
from shapewalk.workflows.train_templates import train_templates

WALK = Motion(Walker().joints(np.arange(240) / 120), 120)
SMALL = BankOptions(poses=2, silhouettes=3, views=(0, 135))


def filming(walk, heading=0, **options):
    actor = Actor(walk=walk, figure=Figure.random(np.random.default_rng(0)), heading=heading)
    return RenderedScene(actors=[actor], fps=25, **options)


@pytest.fixture(scope="module")
def bank():
    return render_bank([(WALK, key) for key in widest_strides(WALK, SMALL)], SMALL, walking=True)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    filming(Walker(), seconds=1.4, size=(180, 110), height_px=75).write(folder / "walk")
    return read_scenes(folder)


def test_there_is_one_widest_stride_a_step():
    steps = np.diff(sorted(widest_strides(WALK, SMALL))) / WALK.fps
    np.testing.assert_allclose(steps, Walker().step_time_s[0], atol=0.02)
    assert len(steps) >= 2


def test_a_side_view_is_wider_than_an_oblique_one_and_survives_saving(bank, tmp_path):
    widths = np.array([bank.width(template) for template in range(len(bank))])
    assert widths[bank.headings == 0].min() > widths[bank.headings == 135].max()
    bank.save(tmp_path / "bank.npz")
    loaded = TemplateBank.load(tmp_path / "bank.npz")
    np.testing.assert_allclose(loaded.outlines, bank.outlines, atol=1 / 500)
    assert np.abs(np.sin(loaded.orientations - bank.orientations)).max() < 0.01


def test_the_shipped_bank_is_the_papers_size_in_six_views():
    views, counts = np.unique(shipped_templates().headings, return_counts=True)
    assert views.tolist() == [0, 45, 135, 180, 225, 315]
    assert counts.tolist() == [72] * 6


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("outline_steps", lambda steps: steps * 1e6),
        ("outline_steps", lambda steps: steps[:, :2]),
        ("orientations", lambda angles: angles.ravel()),
        ("headings", lambda headings: headings * np.nan),
        ("poses", lambda poses: poses.astype(str)),
        ("gap_s", lambda gap: gap * 0),
    ],
)
def test_a_damaged_bank_is_refused(bank, tmp_path, name, spoil):
    path = tmp_path / "bank.npz"
    bank.save(path)
    arrays = read_model(path, "templates")
    write_model(path, "templates", {**arrays, name: spoil(arrays[name])})
    with pytest.raises(sw.InputError, match="damaged"):
        TemplateBank.load(path)


def test_relevance_rises_with_cost_and_favours_right_matches(scenes, tmp_path):
    examples = relevance_examples(scenes)
    Relevance.learn(examples).save(tmp_path / "relevance.npz")
    learned = Relevance.load(tmp_path / "relevance.npz")
    assert (np.diff(learned.log_ratios) >= 0).all()
    scores = {True: [], False: []}
    for heading, counts, right in examples:
        scores[right].append((counts * learned.log_ratios[learned.headings == heading]).sum())
    assert np.mean(scores[True]) < 0 < np.mean(scores[False])


def test_relevance_is_learned_from_strides_rendered_before_photographs(shared, tmp_path):
    cv2.imwrite(tmp_path / "wall.png", np.full((60, 80, 3), 200, np.uint8))
    captures = [shared / "data/mocap/walk/07_01.bvh"]
    examples = relevance_examples([], rendered=3, captures=captures, backgrounds=[tmp_path])
    assert sum(example.right for example in examples) == 3
    with pytest.raises(sw.InputError, match="go together"):
        relevance_examples([], rendered=3, captures=captures)


def test_the_searchs_tables_are_equation_6():
    bank, relevance = shipped_templates().shortened(3), shipped_relevance()
    costs, tables = np.random.default_rng(0).random(bank.orientations.shape), relevance.tables(bank)
    shares = tables.costs[tables.table_of, (costs * TABLE_LEVELS).astype(int)].mean(axis=(1, 2))
    expected = [relevance.cost(bank, template, own) for template, own in enumerate(costs)]
    assert shares == pytest.approx(relevance.as_share(np.array(expected)))


def test_evaluation_draws_each_comparison(scenes, tmp_path):
    summary = evaluate_key_poses(scenes, tmp_path, raised=False)
    rows = read_table(tmp_path / CURVES_TABLE)
    assert len({row["method"] for row in rows}) == 6
    assert [float(row["recall"]) for row in rows if row["method"] == "default"][-1] == 1
    assert "1 silhouette" in summary
    assert (tmp_path / CURVES_PICTURE).read_bytes().startswith(b"\x89PNG")


def test_a_kick_learned_from_one_person_is_found_in_anothers_and_not_in_a_walk(shared, tmp_path):
    takes, model = shared / "data/mocap/other-actions", tmp_path / "kick.npz"
    backswings = "--key-frame", 582, "--key-frame", 122
    done = shapewalk(
        "train", "templates", takes / "10_01.bvh", takes / "10_03.bvh", *backswings, "--out", model
    )
    assert done.returncode == 0, done.stderr

    def found_in(walk):
        scene = filming(walk, seconds=2, size=(320, 240), height_px=110)
        return sw.detect(list(scene.frames()), fps=25, templates=model)

    unseen = read_motion(takes / "11_01.bvh")
    backswing = 394 - unseen.first_frame
    (kick,) = found_in(replace(unseen, joints=unseen.joints[backswing - 120 :]))
    assert (kick.time, kick.heading) == (pytest.approx(1, abs=0.05), 0)
    assert found_in(Walker()) == []


def test_captures_that_make_no_template_say_why(shared, tmp_path):
    kick = shared / "data/mocap/other-actions/10_03.bvh"
    with pytest.raises(sw.InputError, match=r"key frame 9999 .* expected \d+ to \d+"):
        train_templates([kick], SMALL, key_frames=[9999])
    with pytest.raises(sw.InputError, match="one --key-frame for each"):
        train_templates([kick, kick], SMALL, key_frames=[99])
    with pytest.raises(sw.InputError, match="no BVH file"):
        train_templates([tmp_path], SMALL)


def test_training_never_writes_over_a_capture(tmp_path):
    capture = tmp_path / "walk.bvh"
    capture.write_text("HIERARCHY")
    done = shapewalk("train", "templates", capture, "--out", capture)
    assert (done.returncode, capture.read_text()) == (1, "HIERARCHY")
    assert "is not a templates model" in done.stderr
