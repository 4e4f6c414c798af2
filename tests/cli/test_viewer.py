"""--view: recording, and a real window under Xvfb."""

import contextlib
import os
import subprocess

import numpy as np
import pytest
from conftest import BUILD, CLRUN, ROOT, clrun, eventually
from PIL import Image, ImageGrab

KERNEL = ("__kernel void k(__global float* y, int tick) { int x = get_global_id(0), r = get_global_id(1); "
          "y[r * 640 + x] = (x / 5 + r * r / 900 + tick) % 256; }")
RAMP = {"source": "k.cl", "params": {"tick": 0}, "buffers": {"y": {"type": "float", "shape": [480, 640]}},
        "global": [640, 480]}
LAYER = {"LD_PRELOAD": str(BUILD / "tests/libgl_sharing_layer.so")}


@pytest.fixture(scope="module")
def display():
    # Without -noreset the server restarts whenever its last client leaves, and refuses any that comes meanwhile.
    command = ["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        yield ":" + server.stdout.readline().decode().strip()
        server.terminate()


class Window:
    def __init__(self, display, log):
        self.display, self.log = display, log

    def xdotool(self, *words):
        env = os.environ | {"DISPLAY": self.display}
        return subprocess.run(["xdotool", *words], env=env, capture_output=True, text=True).stdout

    def wait_for_title(self, text):
        eventually(lambda: text in self.xdotool("search", "--name", "clrun", "getwindowname"))
        return self.xdotool("search", "--name", "clrun", "getwindowname")

    def shows(self, png):
        recorded = np.array(Image.open(png).convert("RGB"), dtype=int)
        return np.abs(np.array(ImageGrab.grab(xdisplay=self.display).convert("RGB")) - recorded).max() <= 1


@contextlib.contextmanager
def paused_window(display, folder, *words, env):
    log = folder / "log"
    with open(log, "w") as output:
        process = subprocess.Popen([CLRUN, "-v", "--record", folder / "frames", *words], stdout=output, stderr=output,
                                   env=os.environ | {"DISPLAY": display} | env)
    try:
        window = Window(display, log)
        window.wait_for_title("fps | kernel")
        window.xdotool("mousemove", "10", "0", "key", "space")
        window.frame = int(window.wait_for_title("paused at frame").split()[6])
        yield window
        window.xdotool("key", "Escape")
        assert process.wait(60) == 0
    finally:
        process.kill()


def test_recording_needs_no_display_and_keeps_the_buffers(tmp_path):
    clrun(ROOT / "jobs/balls.json", "--view", "frame", "--frames", 3, "--record", tmp_path, says="3 frames")
    first, _, last = (np.array(Image.open(png)) for png in sorted(tmp_path.iterdir()))
    assert first.shape == (480, 640, 4) and 0.7 < (first == 255).all(axis=2).mean() < 0.95
    assert 0 < (first != last).any(axis=2).mean() < 0.1
    clrun(ROOT / "jobs/balls.json", "--view", "colours", "--record", tmp_path / "no", code=2, says="rows and columns")


@pytest.mark.parametrize("env, says", [
    ({}, "does not list cl_khr_gl_sharing"), (LAYER, "frames are shared"),
    (LAYER | {"SHARING_FAILS": "1"}, "copied through the host: clCreateContext failed"),
])
@pytest.mark.parametrize("colour", [True, False])
def test_the_window_shows_the_recorded_frame(display, save, tmp_path, colour, env, says):
    save(KERNEL, "k.cl")
    words = [ROOT / "jobs/balls.json", "--view", "frame"] if colour else [save(RAMP), "--view", "y"]
    with paused_window(display, tmp_path, *words, env=env) as window:
        window.xdotool("key", "s")
        window.wait_for_title(f"paused at frame {window.frame + 1} ")
        eventually(lambda: window.shows(tmp_path / f"frames/{window.frame + 1:05}.png"))
        window.wait_for_title("[0, 10] = " + ("(" if colour else str((window.frame + 3) % 256)))
        assert says in window.log.read_text()


def test_a_saved_kernel_is_swapped_in_unless_it_is_broken(display, save, tmp_path):
    save(KERNEL, "k.cl")
    with paused_window(display, tmp_path, save(RAMP), "--view", "y", "--watch", env={}) as window:
        save(KERNEL.replace("% 256", "* 0 + 777"), "k.cl")
        window.wait_for_title("= 777")
        save(KERNEL.replace("256", "oops"), "k.cl")
        eventually(lambda: "undeclared identifier 'oops'" in window.log.read_text())
        window.xdotool("key", "s")
        assert "= 777" in window.wait_for_title(f"paused at frame {window.frame + 2} ")
