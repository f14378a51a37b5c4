"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from shapewalk.workflows.demo import run_demo
from shapewalk.workflows.job import Job

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EXAMPLES = {page: re.findall(r"```python\n(.*?)```", text, re.S) for page, text in PAGES.items()}


@pytest.fixture(scope="module")
def after_the_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    run_demo(Job(out=folder / "shapewalk-demo", data_only=True))
    return folder


@pytest.mark.parametrize("page", sorted(filter(EXAMPLES.get, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, after_the_demo, monkeypatch):
    monkeypatch.chdir(after_the_demo)
    names = {"__name__": "__main__"}
    for example in EXAMPLES[page]:
        exec(compile(example, page.name, "exec"), names)
    assert len(names) > 2


def test_every_link_leads_to_a_file_and_heading():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page.name, anchor)
