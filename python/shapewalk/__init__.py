"""Find walking people in ordinary video, and measure their outline, body parts and gait."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shapewalk import kernels as kernels
    from shapewalk.api.detection import detect as detect
    from shapewalk.api.detection import match as match
    from shapewalk.api.fitting import fit as fit
    from shapewalk.api.fitting import fit_frames as fit_frames
    from shapewalk.api.live import LiveTracker as LiveTracker
    from shapewalk.api.tracking import track as track
    from shapewalk.errors import CutShortError as CutShortError
    from shapewalk.errors import InputError as InputError
    from shapewalk.io.results import load as load

# Each name loads on first use, so that `--help` does not wait for OpenCV, nor the kernels for PyAV.
_HOMES = {
    "CutShortError": "errors",
    "InputError": "errors",
    "LiveTracker": "api.live",
    "detect": "api.detection",
    "fit": "api.fitting",
    "fit_frames": "api.fitting",
    "load": "io.results",
    "match": "api.detection",
    "track": "api.tracking",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name == "kernels":
        return import_module(f"{__name__}.kernels")
    if name in _HOMES:
        import_module(f"{__name__}.results").Drawable.drawer = _as_html
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _as_html(result: object) -> str | None:
    return import_module(f"{__name__}.view.notebook").as_html(result)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__", "kernels"]
