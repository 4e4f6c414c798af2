"""--fuzz and --edges take "random": true over as much of an integer type as the reference allows."""

import numpy
import pytest
from conftest import UNSANITIZED, clrun

pytestmark = UNSANITIZED


def job(value, reference, kind="int", out=None):
    data = {"type": kind, "shape": 256, "random": True}
    return {"code": f"kernel void k(global const {kind}* a, global const {kind}* b, global {out or kind}* y) {{"
                    f" int i = get_global_id(0); y[i] = {value}; }}",
            "buffers": {"a": data, "b": data, "y": {"type": out or kind, "shape": 256}},
            "global": 256, "expect": f"y[i] = {reference}"}


@pytest.mark.parametrize("kind, value, reference", [
    ("uchar", "(uchar)(a[i] + b[i]) / 2", "(a[i] + b[i]) / 2"),
    ("char", "(uchar)a[i] >> 1", "a[i] >> 1"),
    ("ushort", "(short)a[i] > (short)b[i] ? a[i] : b[i]", "max(a[i], b[i])"),
    ("int", "(a[i] + b[i]) / 2", "(a[i] + b[i]) / 2"),
    ("int", "(short)(a[i] * b[i])", "a[i] * b[i]"),
    ("int", "(int)(float)a[i] + b[i]", "a[i] + b[i]"),
    ("long", "(int)a[i] + b[i]", "a[i] + b[i]")])
def test_a_fault_that_small_values_hide(save, kind, value, reference):
    path = save(job(value, reference, kind))
    clrun(path)
    assert "--edges" in clrun(path, "--fuzz-cases", 4, code=1, says='"random": [0, 100]').splitlines()[-1]


@pytest.mark.parametrize("kind, both", [
    ("int", "a[i] * b[i]"), ("int", "a[i] + b[i]"), ("uint", "a[i] * b[i]"), ("long", "a[i] * b[i] * a[i]"),
    ("int", "b[a[i]]"), ("short", "b[a[i]]"), ("short", "a[i] * b[i]"), ("int", "a[i] / (b[i] / 2 + 1)"),
    ("char", "a[i] / (b[i] + 1)"), ("uint", "a[i] - b[i]"), ("int", "a[i] >> (b[i] % 8)")])
def test_a_right_kernel_stays_right(save, kind, both):
    clrun(save(job(both, both, kind)), "--fuzz-cases", 4)


def test_a_stated_range_is_kept(save, tmp_path):
    stated = job("a[i] + b[i]", "a[i] + b[i]", "uchar", "int")
    stated["buffers"] |= {"b": {"type": "uchar", "shape": 256, "random": [0, 9]}}
    clrun(save(stated), "--edges", "--save", f"a={tmp_path}/a.npy", "--save", f"b={tmp_path}/b.npy")
    assert (numpy.load(tmp_path / "a.npy").max(), numpy.load(tmp_path / "b.npy").max()) == (255, 9)


def test_python_is_not_given_what_it_would_wrap_or_refuse(save):
    save("def product(a, b):\n    return a * b\ndef gather(a, b):\n    return b[a]\n", "ref.py")
    for name, value, code in (("product", "a[i] * b[i]", 0), ("gather", "b[a[i]]", 0),
                              ("product", "(short)(a[i] * b[i])", 1)):
        each = job(value, "") | {"reference": {"python": f"ref.py:{name}"}}
        del each["expect"]
        clrun(save(each), "--fuzz-cases", 2, code=code)


@pytest.mark.parametrize("kind, key, bins, most", [("int", "x[k]", 101, 100), ("int", "x[k] % 16", 16, 100),
                                                   ("uchar", "x[k]", 128, 100), ("uchar", "x[k]", 256, 255)])
def test_keys_stay_within_their_bins(save, tmp_path, kind, key, bins, most):
    clrun(save({"code": f"kernel void count(global const {kind}* x, global int* h) {{"
                        f" int k = get_global_id(0); atomic_inc(h + {key}); }}",
                "buffers": {"x": {"type": kind, "shape": 256, "random": True},
                            "h": {"type": "int", "shape": bins, "fill": 0}},
                "global": 256, "expect": f"h[b] = count(k in 0..256, {key} == b)"}),
          "--edges", "--save", f"x={tmp_path}/x.npy")
    assert numpy.load(tmp_path / "x.npy").max() == most


@pytest.mark.parametrize("check", ["y[i] = b[a[i]]", "y[i] = b[a[i]] + t", "y[i] == b[a[i]] || y[i] < -999"])
def test_a_check_among_the_steps_limits_an_index_too(save, check):
    each = job("b[a[i] & 255]", "", "short")
    del each["expect"], each["global"]
    each["steps"] = [{"for": "t in 0..1", "steps": [{"global": 256}, {"expect": check}]}]
    clrun(save(each), "--fuzz-cases", 2)
