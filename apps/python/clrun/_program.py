"""The clrun program that comes with this package."""

import os
import signal
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
PROGRAM = os.path.join(FOLDER, "bin", "clrun")


def environment() -> dict[str, str]:
    """This process's, and where the program finds what pip has installed."""
    found = {"CLRUN_PYTHON": sys.executable,
             "CLRUN_CLANG": os.path.join(FOLDER, "lib", "clrun", "clang"),
             # Intel's wheel puts it in PREFIX/lib, and this is in PREFIX/lib/pythonX.Y/site-packages.
             "CLRUN_DRIVER": os.path.normpath(os.path.join(FOLDER, "..", "..", "..", "libintelocl.so"))}
    return {name: path for name, path in found.items() if os.path.exists(path)} | dict(os.environ)


def main() -> None:
    # Python ignores these, and so would a program that is captured.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(PROGRAM, ["clrun", *sys.argv[1:]], environment())
