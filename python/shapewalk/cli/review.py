"""`shapewalk review`."""

from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from shapewalk.cli.measure import Folder
from shapewalk.errors import InputError

Original = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Show this video in place of its overlay.")
]
Port = Annotated[
    int,
    typer.Option(metavar="N", min=0, max=65535, show_default=False, help="By default a free one."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def review(
    folder: Folder, video: Original = None, port: Port = 0, no_browser: NoBrowser = False
) -> None:
    """Check and correct results in a browser. Each change is saved at once.

    \b
    Examples:
      shapewalk review results
      shapewalk review study
      shapewalk review results --video walk.mp4
    """
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise InputError("The review page needs its extra: pip install 'shapewalk[review]'.")
    import webbrowser

    from shapewalk.workflows.review.desk import Desk
    from shapewalk.workflows.review.server import ReviewServer

    server = ReviewServer(Desk(folder, video), port)
    print(f"Reviewing {folder} at {server.address}\nPress Ctrl-C to stop.", flush=True)
    if not no_browser:  # Opening some browsers returns only when they close.
        Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
