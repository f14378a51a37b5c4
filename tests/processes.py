"""Runs the command, or a few lines of Python, in a process of its own."""

import subprocess
import sys

MAIN = "from shapewalk.cli.main import main; main()"


def python(code, *arguments, **settings):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **settings)


def shapewalk(*arguments, **settings):
    return python(MAIN, *arguments, **settings)
