"""Drives the page in Chromium, as a user would."""

import json
import shutil

import pytest

from shapewalk.io.tables import read_table

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PATIENCE_MS = 120_000  # Only a failing test waits this long.
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, serve, batch, filmed):
    """Open on the batch. No script may fail, and nothing may load from anywhere else."""
    address, faults = serve(batch, filmed[0]), []
    with browser.new_page(viewport={"width": 1440, "height": 860}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(address)
        yield settled(page)
    assert not faults


def settled(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page


def click(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name).click()
    settled(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def drag(page, start, across_px):
    box = page.locator(start).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + across_px, y, steps=3)
    page.mouse.up()
    settled(page)


def entries(folder):
    return json.loads((folder / "corrections.json").read_text())


def landings(folder):
    return [float(row["heel_strike"]) for row in read_table(folder / "steps.csv")]


def drawn(page, canvas):
    return page.locator(canvas).evaluate("canvas => canvas.toDataURL()")


def test_the_doubtful_clip_comes_first_and_its_people_are_sorted_out(page, batch):
    first = page.locator("#clip-list li").first
    expect(first).to_contain_text("pair.mp4")
    expect(first).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("#causes")).to_contain_text("who the subject is")
    click(page, "Make subject", '[data-track="1"]')
    click(page, "Join to 1", '[data-track="2"]')
    expect(page.get_by_role("alert")).to_contain_text("in view together")
    click(page, "Join to 1", '[data-track="3"]')
    expect(page.locator("#people li")).to_have_count(2)
    expect(page.locator("#means")).to_contain_text("m/s")
    rows = [row for row in read_table(batch / "summary.csv") if row["folder"] == "pair"]
    assert [(r["track"], r["subject"], r["height"]) for r in rows] == [
        ("1", "Ana", "1.72"),
        ("2", "", ""),
    ]


def test_the_picture_the_curves_and_the_figure_keep_in_step(page):
    press(page, "n")
    drag(page, "#timeline", 0)
    frame = round(30 * float(page.locator("#clock").inner_text().removesuffix(" s")))
    knee = page.locator('.left[data-angle="knee"]')
    before = knee.text_content(), drawn(page, "#figure")
    press(page, "Shift+ArrowRight", "ArrowLeft")
    expect(page.locator("#picture")).to_have_attribute("data-frame", str(frame + 9))
    assert knee.text_content() != before[0] and drawn(page, "#figure") != before[1]
    unturned = drawn(page, "#figure")
    drag(page, "#figure", 60)
    assert drawn(page, "#figure") != unturned
    press(page, "Space")
    expect(page.locator("#picture")).not_to_have_attribute("data-frame", str(frame + 9))


def test_sides_are_exchanged_and_a_stretch_dropped_and_both_undone(page, batch):
    press(page, "n")
    peaks = page.locator("#means tr", has_text="Peak knee flexion").locator("td")

    def stiff_side():
        left, right = (float(text.split()[0]) for text in peaks.all_inner_texts())
        return "left" if left < right else "right"

    assert stiff_side() == "left"
    click(page, "Exchange sides")
    assert stiff_side() == "right"
    page.keyboard.down("Shift")
    drag(page, "#timeline", 150)
    page.keyboard.up("Shift")
    press(page, "d")
    _, drop = entries(batch / "alone")
    times = [float(row["time"]) for row in read_table(batch / "alone" / "angles.csv")]
    assert drop["end"] - drop["start"] > 0.5
    assert not any(drop["start"] <= time <= drop["end"] for time in times)
    press(page, "Control+z", "Control+z")
    assert (entries(batch / "alone"), stiff_side()) == ([], "left")
    click(page, "Redo")
    page.reload()
    expect(settled(page).locator("#corrections")).to_contain_text("Exchanged left and right")


def test_a_landing_is_dragged_stepped_removed_and_added(page, batch):
    press(page, "n")
    folder = batch / "alone"
    found = landings(folder)
    drag(page, '[data-step="2"] [data-end="heel_strike"]', 15)
    moved = landings(folder)[2]
    assert 0.04 < moved - found[2] < 0.13  # 15 px are 0.08 s, and it snaps to a frame.
    page.locator("#steps tr").nth(3).click()
    press(page, "ArrowLeft", "m")
    assert landings(folder)[2] == pytest.approx(moved - 1 / 30, abs=1e-3)
    press(page, "ArrowDown", "Delete")
    assert len(landings(folder)) == len(found) - 1
    expect(page.locator("#doubts")).to_contain_text("lands twice")
    press(page, entries(folder)[-1]["side"][0])
    assert landings(folder)[3] == pytest.approx(found[3], abs=0.02)


def test_a_floor_distance_is_marked_in_the_pictures_own_pixels(page, batch):
    press(page, "n", "f")
    box = page.locator("#picture").bounding_box()
    scale = min(box["width"] / 960, box["height"] / 480)
    for x in (300, 650):
        across, down = scale * (x - 480), scale * (440 - 240)
        page.mouse.click(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down)
    page.keyboard.type("3,1")
    press(page, "Enter")
    (entry,) = entries(batch / "alone")
    assert entry["metres"] == 3.1
    assert entry["marks"] == pytest.approx([300, 440, 650, 440], abs=3)  # Clicks are whole pixels.
