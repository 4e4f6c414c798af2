"""Costly references: on the device, in tiles on the host, and kept from case to case."""

import json
import subprocess

import pytest
from conftest import CLRUN, ROOT, UNSANITIZED, clrun, copy_job, results
from test_builtins import OF_ONE, OF_TWO, REALS

pytestmark = UNSANITIZED
BENCH = ROOT / "tests/bench"
ON_DEVICE = ("--check-on", "device")
# A driver whose exp is wrong, for kernels and references alike.
BAD_DRIVER = {"POCL_EXTRA_BUILD_FLAGS": "-D_cl_exp=_cl_exp2"}


def heavy(save, name, old="", new="", **members):
    """A job of the benchmark, with `old` replaced in its kernel."""
    source = (BENCH / "heavy.cl").read_text()
    assert old in source
    save(source.replace(old, new) if old else source, "heavy.cl")
    return save(json.loads((BENCH / f"{name}.json").read_text()) | members)


def only_check(*words, **more):
    return results(*words, **more)[0]["checks"][0]


@pytest.mark.parametrize("where", ["host", "device"])
@pytest.mark.parametrize("name, n, old, new, wrong", [
    ("attention", 731, "= total[d] / weights", "= total[d] / weights + (row == 730 && d == 63) * 2e-5f", 8),
    ("conv", 91, "column] = total;", "column] = total + (row == 90 && column == 0) * 1e-3f;", 64),
    ("potential", 1001, "] = total;\n}\n\n// One", "] = total * (get_global_id(0) == 77 ? 1.0001f : 1); }\n// One", 1),
    ("heat", 133, "= 0.2f *", "= (x == 0 && y == 0 ? 0.2001f : 0.2f) *", None),
])
def test_both_back_ends_give_the_same_verdicts(save, where, name, n, old, new, wrong):
    words = ("--set", f"n={n}", "--check-on", where)
    right = only_check(heavy(save, name), *words, "--validate")
    assert (right["checked_on"], right.get("undecided"), right.get("warnings")) == (where, None, None)
    failed = only_check(heavy(save, name, old, new), *words, code=1)
    assert failed["checked_on"] == where and wrong in (None, failed["wrong"])


@pytest.mark.parametrize("where", ["host", "device"])
def test_every_half_keeps_its_bits(save, where):
    def job(stored):
        return save({"code": f"kernel void k(global const half* x, global ushort* y) {{ int i = get_global_id(0);"
                             f"y[i] = {stored}; }}",
                     "buffers": {"x": {"type": "half", "shape": 65536, "expr": "as_half(ushort(i))"},
                                 "y": {"type": "ushort", "shape": 65536}},
                     "global": 65536, "expect": "y[i] = as_ushort(x[i])"})
    right = only_check(job("i"), "--check-on", where)
    assert (right["checked_on"], right.get("warnings")) == (where, None)
    assert only_check(job("i == 0x7E00 ? 0x7FFF : i"), "--check-on", where, code=1)["wrong"] == 1


def test_a_small_job_stays_on_the_host(save):
    clrun(heavy(save, "potential"), "--set", "n=256", "-v", says="reference computed on the host")
    clrun(save(copy_job()), "--check-on", "gpu", code=2, says="host or device")


def test_the_device_has_the_hosts_functions(save):
    """The audit of so few values takes them all."""
    on_host_only = ("isnormal", "ilogb", "nextafter", "convert_ulong_sat", "convert_long_sat")
    calls = [f"{name}(a)" for name in OF_ONE + ["fract", "modf", "half", "float", "as_int"] if name not in on_host_only]
    calls += [f"{name}(a, b)" for name in OF_TWO if name not in on_host_only] + ["fma(a, b, a)", "ldexp(a, m % 300)"]
    calls += [f"m {operator} n" for operator in "+ - * & | ^ << >> <".split()] + ["n ? m / n + m % n : 0"]
    calls += [f"{name}({kind}(m), {kind}(n)) % 1000003" for kind in ("char", "uint", "ulong")
              for name in "abs_diff add_sat sub_sat hadd rhadd mul_hi rotate max".split()]
    calls += [f"{name}({kind}(m)) % 1000003" for kind in ("short", "ulong") for name in ("abs", "clz", "popcount")]
    calls += ["0"] * (-len(calls) % 16)
    lets = "let a = x[i], b = x[j], m = k[i], n = k[j];"
    job = {"code": "kernel void f() {}", "global": 1,
           "buffers": {"x": {"type": "float", "values": REALS},
                       "k": {"type": "int", "shape": len(REALS), "expr": "(i - 9) * (i - 9) * (i - 9) * (1 + i * 999)"},
                       "y": {"type": "double16", "shape": [len(REALS)] * 2, "fill": 0}},
           "expect": [{"that": f"y[i, j] = {lets} double16({', '.join(calls[first:first + 16])})", "abs": 1}
                      for first in range(0, len(calls), 16)]}
    for check in results(save(job), *ON_DEVICE, code=1)[0]["checks"]:
        assert check["checked_on"] == "device", (check["that"], check.get("warnings"))


def test_a_faulty_driver_cannot_vouch_for_its_own_result(save):
    job = save(copy_job("y[i] = exp(x[i]);", expect="y[i] = exp(x[i])"))
    check = only_check(job, *ON_DEVICE, "--no-cache", env=BAD_DRIVER, code=1)
    assert check["checked_on"] == "host" and "computed a reference differently" in check["warnings"][0]


def test_the_host_looks_again_at_a_mismatch_that_its_sample_missed(save):
    job = copy_job("y[i] = i == 123456 ? 1 + x[i] * (1 + x[i] * (0.5f + x[i] / 6)) : x[i];", params={"n": 1 << 20},
                   expect={"that": "y[i] = i == 123456 ? exp(x[i]) : x[i]", "abs": 1e-3})
    job["buffers"]["x"]["random"] = [0.1, 0.2]
    clrun(save(job), *ON_DEVICE, "--no-cache", env=BAD_DRIVER, says="computed a reference differently")


def test_a_kernel_cannot_change_what_the_reference_reads(save):
    job = copy_job("((global float*)x)[i] = 0; y[i] = 0;", expect="y[i] = x[i] * x[i]")
    assert only_check(save(job), *ON_DEVICE, code=1)["wrong"] == 64


@pytest.mark.parametrize("expect, code, says", [
    ("y[i] = sum(k in 0..9, x[i + k])", 2, "index 64 is out of range: x has 64 elements, at i = "),
    ("y[i] = x[i] + 1 / (i - 5)", 2, "division by zero"),
    ("y[i] = loop(t = x[i]; t < 5; t = t * 1; t)", 2, "has not ended"),
    ("x[i] = 2 * after.y[i]", 1, "y[63] was never written"),
    ("y[i] = i < 0 ? nth(i, k in 0..n, x[k]) : 0", 1, "1 never written"),
])
def test_the_device_hides_no_fault(save, expect, code, says):
    clrun(save(copy_job("if (i < 63) y[i] = 0;", expect=expect)), *ON_DEVICE, code=code, says=says)


def test_a_device_that_cannot_help_says_why(save):
    clrun(save(copy_job(expect="y[i] = x[i] * 1")), *ON_DEVICE, "--device", "oclgrind",
          says="since it is a simulator")


def test_large_tables_are_made_in_tiles(save):
    terms = "sum(c in 0..r + 1, weight(h, r, c){})"
    job = heavy(save, "attention", "other < n; ++other) {\n    float score", "other <= row; ++other) { float score",
                expect=f"o[h, r, e] = {terms.format(' * v[h, c, e]')} / {terms.format('')}")
    assert results(job, "--set", "n=2048", env={"OMP_NUM_THREADS": "2"})[0]["peak_memory"] < 400e6


@pytest.mark.parametrize("name, n", [("potential", 2000), ("heat", 100)])
def test_variants_on_the_same_data_share_their_reference(save, name, n):
    job = heavy(save, name, params={"n": n, "V": 0, "S": 0}, sweep={"S": [1, 2], "V": [1, 2]}, seed="S")
    assert [result["checks"][0].get("reference_was_kept") for result in results(job)] == [None, True, None, True]


@pytest.mark.parametrize("expect, reason", [
    ("sum(k in 0..n, sin(x[k] * x[i]))", "the range of k"),
    ("loop(t = x[i], k = 0; k < 30000 + t; t = sin(t), k = k + 1; t)", "a long loop"),
])
def test_a_long_check_says_so_at_once(save, expect, reason):
    job = save(copy_job(params={"n": 1 << 22}, expect=f"y[i] = {expect}"))
    with subprocess.Popen([CLRUN, job, "--json", "--check-on", "host"], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as run:
        warning = run.stderr.readline()  # The check's own timeout ends this.
        run.terminate()
    assert "job.json:" in warning and "may take about" in warning and reason in warning


def test_a_table_need_not_use_every_index(save):
    job = {"code": "kernel void f(global const float* x, global float* y) { int i = get_global_id(0); float s = 0;"
                   "for (int k = 0; k < 64; ++k) s += x[i / 2 * 64 + k]; y[i] = s; }",
           "buffers": {"x": {"type": "float", "shape": [8, 64], "random": [-1, 1]},
                       "y": {"type": "float", "shape": [8, 2]}},
           "global": 16, "expect": "y[i, j] = sum(k in 0..64, x[i, k])"}
    assert only_check(save(job), *ON_DEVICE, "--validate")["checked_on"] == "device"


def test_a_loop_that_does_not_end_is_found_once(save):
    job = copy_job(params={"n": 1 << 20}, expect="y[i] = loop(t = x[i]; t < 5; t = t * t; t)")
    clrun(save(job), *ON_DEVICE, code=2, says="has not ended")


def test_a_small_sum_on_a_large_bias_is_no_disagreement(save):
    job = copy_job("float s = 0; for (int k = 0; k < 64; ++k) s += x[k] * x[(i + k) % 262144];"
                   "y[i] = s + (i % 4 ? 1e5f : 0);", params={"n": 1 << 18},
                   expect="y[i] = sum(k in 0..64, x[k] * x[(i + k) % n]) + (i % 4 ? 1e5 : 0)")
    check = only_check(save(job), *ON_DEVICE)
    assert (check["checked_on"], check.get("warnings")) == ("device", None)


def test_a_search_drops_no_variant_on_the_devices_word(save):
    job = copy_job("y[i] = i == 123456 ? 1 + x[i] * (1 + x[i] * (0.5f + x[i] / 6)) : x[i];", tune={"V": [0, 1]},
                   params={"n": 1 << 20, "V": 0}, expect={"that": "y[i] = i == 123456 ? exp(x[i]) : x[i]", "abs": 1e-3})
    job["buffers"]["x"]["random"] = [0.1, 0.2]
    clrun(save(job), *ON_DEVICE, "--no-cache", "--tune", "-j", "1", env=BAD_DRIVER)
