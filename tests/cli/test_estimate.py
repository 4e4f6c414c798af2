"""The tolerance against a reference passes other orders of the same arithmetic, and fails their mutants."""

import pytest
from conftest import UNSANITIZED, clrun, results

pytestmark = UNSANITIZED

# With `drop`, each kernel leaves one term out.
KERNELS = """
#define TAIL int n, float gain, int drop
#define ROW int r = get_global_id(0); x += (long)r * n;
kernel void serial(global const float* x, global float* y, TAIL) {
  ROW float s = 0;
  for (int c = drop; c < n; c++) s += x[c];
  y[r] = gain * s;
}
kernel void strided(global const float* x, global float* y, TAIL) {
  ROW float s[16] = {0};
  for (int c = n - 1; c >= drop; c--) s[c % 16] += x[c];
  for (int c = 1; c < 16; c++) s[0] += s[c];
  y[r] = gain * s[0];
}
kernel void gemm(global const float* x, global const float* w, global float* y, int rows, TAIL) {
  ROW
  for (int j = 0; j < rows; j++) {
    float s = 0;
    for (int k = drop; k < n; k++) s += x[k] * w[k * rows + j];
    y[r * rows + j] = gain * s;
  }
}
kernel void softmax(global const float* x, global float* y, TAIL) {
  ROW float top = -INFINITY, s = 0;
  for (int c = 0; c < n; c++) { float m = fmax(top, x[c]); s = s * exp(top - m) + exp(x[c] - m); top = m; }
  for (int c = 0; c < n; c++) y[r * n + c] = gain * exp(x[c] - top) / (s - drop * 0.5f);
}
kernel void fft(global const float2* x, global float2* y, TAIL) {
  ROW y += r * n;
  for (int c = 0; c < n; c++) {
    int to = 0;
    for (int bit = 1; bit < n; bit *= 2) to = 2 * to + ((c & bit) != 0);
    y[to] = drop && c == 1 ? 0 : gain * x[c];
  }
  for (int span = 1; span < n; span *= 2)
    for (int c = 0; c < n; c++) {
      if (c & span) continue;
      float angle = -M_PI_F * (c % span) / span;
      float2 b = y[c + span], turned = b * cos(angle) + (float2)(-b.y, b.x) * sin(angle);
      y[c + span] = y[c] - turned;
      y[c] += turned;
    }
}
kernel void variance(global const float* x, global float* y, TAIL) {
  ROW float s = 0, q = 0;
  for (int c = drop; c < n; c++) { s += x[c]; q += x[c] * x[c]; }
  y[r] = gain * (q / n - s / n * (s / n));
}
kernel void wave(global const float* x, global float* y, TAIL) { ROW y[r] = gain * sin(x[0] * 1000.1f) + drop; }
kernel void above(global const float* x, global float* y, TAIL) { ROW y[r] = drop ? x[0] >= 0.5f : x[0] > 0.5f; }
kernel void largest(global const float* x, global float* y, TAIL) {
  ROW float top = 0, next = 0;
  for (int c = 0; c < n; c++) { next = fmax(next, fmin(top, x[c])); top = fmax(top, x[c]); }
  y[r] = drop ? next : top;
}
"""
REFERENCES = """
import numpy as np
def serial(x): return x.astype(float).sum(axis=1)
def strided(x): return np.cumsum(x, axis=1)[:, -1]
def gemm(x, w): return x.astype(float) @ w
def softmax(x): e = np.exp(x.astype(float)); return e / e.sum(axis=1, keepdims=True)
def fft(x): return np.fft.fft(x[..., 0] + 1j * x[..., 1])
def variance(x): return (x * x).mean(axis=1) - x.mean(axis=1) ** 2
def wave(x): return np.sin(x.astype(float) * 1000.1)
def above(x): return x > 0.5
def largest(x): return x.max(axis=1)
"""
SIGNED, POSITIVE, WHOLE = {"random": [-1, 1]}, {"random": True}, {"random": {"from": [1, 2]}}
SUMS = [1, 3, 100, 4097]


@pytest.fixture
def job_for(save):
    def make(kernel, data, sizes, rows):
        save(REFERENCES, "ref.py")
        held = "float2" if kernel == "fft" else "float"
        shape = {"gemm": ["rows", "rows"], "softmax": ["rows", "n"], "fft": ["rows", "n"]}.get(kernel, "rows")
        buffers = {"x": {"type": held, "shape": ["rows", "n"]} | data, "y": {"type": held, "shape": shape}}
        if kernel == "gemm":
            buffers["w"] = {"type": "float", "shape": ["n", "rows"]} | data
        return save({"code": KERNELS, "kernel": kernel, "params": {"rows": rows, "n": 1, "gain": 1.0, "drop": 0},
                     "buffers": buffers, "global": "rows", "local": 1, "sweep": {"n": sizes},
                     "reference": {"python": f"ref.py:{kernel}"}})
    return make


@pytest.mark.parametrize("kernel, data, sizes, rows", [
    *[(kernel, data, SUMS, 64) for kernel in ("serial", "strided", "gemm") for data in (SIGNED, POSITIVE)],
    ("serial", SIGNED, [1 << 16, 1 << 20], 1), ("strided", SIGNED, [1 << 16, 1 << 20], 1),
    ("serial", WHOLE, [1 << 17], 2), ("gemm", SIGNED, [1 << 16], 16),
    ("softmax", {"random": [-20, 20]}, [2, 100, 50000], 8), ("softmax", POSITIVE, [2, 100], 8),
    ("fft", SIGNED, [2, 64, 1 << 14], 2), ("fft", POSITIVE, [2, 64, 1024], 2),
    ("variance", {"random": [20, 21]}, [16], 256), ("wave", POSITIVE, [1], 10000),
])
def test_it_passes_and_its_mutants_fail(job_for, kernel, data, sizes, rows):
    job = job_for(kernel, data, sizes, rows)
    for seed in range(2):
        clrun(job, "--validate", "--seed", seed)
    for mutation in "drop=1", "gain=1.001" if kernel not in ("variance", "wave") else "gain=1.5":
        for result in results(job, "--set", mutation, code=1):
            assert result["status"] == "failed" and "run to run" not in result["checks"][0].get("diagnosis", "")


def test_a_result_that_is_mostly_rounding_noise(job_for):
    job = job_for("fft", {"expr": "sin(2 * M_PI * 3 * j / n)"}, [1024], 1)
    clrun(job, code=6, says="undecided")
    clrun(job, "--set", "gain=1.001", code=1)


def test_a_decision_on_chosen_values_is_no_matter_of_rounding(job_for):
    job = job_for("above", {"random": {"from": [0.25, 0.5, 0.75]}}, [1], 64)
    clrun(job, "--validate")
    clrun(job, "--set", "drop=1", code=1)


def test_values_that_are_only_chosen_must_be_exact(job_for):
    job = job_for("largest", POSITIVE, [1 << 20], 2)
    clrun(job, "--validate")
    clrun(job, "--set", "drop=1", code=1, says="another formula")
    job.write_text(job.read_text().replace("drop ? next : top", "as_float(as_int(drop ? next : top))"))
    clrun(job, "--set", "drop=1", code=1, says="must agree exactly")
