from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from shapewalk import _core

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("emulated", settings.get_profile("quick"), max_examples=12)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The reference scenes and captures, which lie beside the checkout where they are at hand."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(params=_core.instruction_sets)
def each_instruction_set(request, monkeypatch):
    """Runs a test on every build of the core that this processor can run."""
    build = import_module(f"shapewalk._core.{request.param}")
    for subject in ("chamfer", "contour", "figure", "network"):
        monkeypatch.setattr(_core, subject, getattr(build, subject))
