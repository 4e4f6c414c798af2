"""--profile counts what a GPU's counters do, and names what makes a kernel slow."""

import json

from conftest import ROOT, clrun, copy_job, results

COUNTERS = ("global_load_requests", "global_load_sectors", "global_store_requests", "global_store_sectors",
            "local_load_wavefronts", "local_store_wavefronts")
# As Nsight Compute counts these patterns on an H200, with the start of the first finding.
MEASURED = {
    ("plain", 0): ((2048, 8192, 2048, 8192, 0, 0), None),
    ("one_further", 0): ((2048, 10240, 2048, 8192, 0, 0), "uncoalesced: loads from x touch 5 sectors each where 4"),
    ("every_fourth", 0): ((2048, 32768, 2048, 8192, 0, 0), "uncoalesced: loads from x touch 16 sectors each where 4"),
    ("shared_by_many", 0): ((2048, 2048, 2048, 8192, 0, 0), None),
    ("half_idle", 0): ((2048, 8192, 2048, 8192, 0, 0), "uncoalesced: loads from x touch 4 sectors each where 2"),
    ("widening_sum", 0): ((2048, 8192, 256, 256, 24320, 14080), "bank conflicts: loads from sums"),
    ("turn_directly", 0): ((2048, 8192, 2048, 65536, 0, 0), "uncoalesced: stores to y touch 32 sectors each where 4"),
    ("turn_in_tiles", 0): ((2048, 8192, 2048, 8192, 65536, 2048), "bank conflicts: loads from tile take 32 wavefronts"),
    ("turn_in_tiles", 1): ((2048, 8192, 2048, 8192, 2048, 2048), None),
}


def pattern_job(kernel, pad=0, n=256):
    square = kernel.startswith("turn")
    return {"source": str(ROOT / "tests/cli/looking/patterns.cl"), "kernel": kernel, "defines": {"PAD": pad},
            "params": {"n": n}, "global": ["n", "n"] if square else "n * n", "local": [32, 32] if square else 256,
            "buffers": {"x": {"type": "float", "shape": "n * n", "random": True},
                        "y": {"type": "float", "shape": "n * n"}}}


def profiled(*words, **more):
    return results(*words, "--no-sanitize", "--bench", "--budget", "0.01s", **more)


def counters(profile):
    return tuple(profile["totals"][name] for name in COUNTERS)


def test_the_counts_are_the_hardwares(save):
    jobs = [save(pattern_job(*key), f"{number}.json") for number, key in enumerate(MEASURED)]
    for (key, (counts, finding)), result in zip(MEASURED.items(), profiled("--profile", *jobs), strict=True):
        (kernel,) = result["profile"]["kernels"]
        assert counters(result["profile"]) == counts and "sample" not in kernel, key
        assert kernel["findings"][0]["text"].startswith(finding) if finding else not kernel["findings"], key


def test_lines_and_rates_need_no_work(save):
    (result,) = profiled(save(pattern_job("half_idle")), "--profile")
    (kernel,) = result["profile"]["kernels"]
    assert [(line.get("runs"), line.get("active")) for line in kernel["lines"]] == [
        (None, None), (65536, 1), (32768, 0.5), (None, None)]
    assert result["bench"]["bytes"] == kernel["bytes"] == 8 * 32768 and kernel["seconds"] > 0
    clrun(save(pattern_job("widening_sum")), "--no-sanitize", "--profile",
          says=["65280 FLOP", " GB/s (", "the roof is memory", "1 KiB local", "36096/9216"])


def test_a_large_launch_is_sampled_and_says_so(save):
    (result,) = profiled(save(pattern_job("every_fourth", n=8192)), "--profile")
    assert "% of the work-groups" in result["profile"]["kernels"][0]["sample"]
    assert counters(result["profile"]) == tuple(1024 * count for count in MEASURED["every_fourth", 0][0])


def test_another_model(save):
    job = save(pattern_job("plain"))
    assert counters(profiled(job, "--profile=mi250")[0]["profile"])[:2] == (1024, 4096)
    assert counters(profiled(job, "--profile=16")[0]["profile"])[:2] == (4096, 8192)
    clrun(job, "--profile=voodoo", code=2, says="name one of H100")
    clrun(job, "--profile", "--tune", code=2, says="--tune has no use for --profile")


def test_each_kind_of_finding(save):
    table = "constant float table[32] = {1};"
    kinds = {
        "atomic_inc((global int*)y);": "atomics on y wait for each other: 32 lanes",
        "float s = 0; for (int k = 0; k < 64; ++k) s += table[(i + k) % 32]; y[i] = s;": "take 32 turns each",
        "float s = x[i]; if (i % 32 == 0) for (int k = 0; k < 999; ++k) s = s * s + 1; y[i] = s;": "only 3% of a warp",
        "y[i] = (uint)i / n;": "integer division",
        "float s = 0; for (int k = 0; k < n; ++k) s += x[(k + i) % 64]; y[i] = s;": "each element of x is loaded 64",
        "if (i < 16) vstore4(vload4(i, x), i, y);": "16 bytes go in pieces of 4",
        "local float4 t[64]; t[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); float4 s = 0;"
        "for (int k = 0; k < 48; ++k) s += t[k + i % 16]; y[i] = s.x;": "that load the same vector are not neighbours",
    }
    jobs = [copy_job(body, expect=None, local=64) for body in kinds] + [copy_job(expect=None, local=8)]
    for job in jobs:
        job["code"].insert(0, table)
    found = profiled("--profile", *[save(job, f"{number}.json") for number, job in enumerate(jobs)])
    for says, result in zip([*kinds.values(), "a work-group of 8 leaves 75%"], found, strict=True):
        assert says in " ".join(finding["text"] for finding in result["profile"]["kernels"][0]["findings"])


def test_items_run_together_again_after_a_loop_or_a_call(save):
    job = copy_job("float s = 0; for (int k = 0; k < 4; ++k) { if (k == i % 4) s += load(x, i); }\n"
                   "for (int k = 0; ; ++k) if (k == i % 3) goto out;\n"
                   "out: y[i] = s + (i % 2 ? load(x, i) : load(x, 0));", expect=None, local=64)
    job["code"].insert(0, "float load(global const float* x, size_t i) { return x[i]; }")
    totals = profiled(save(job), "--profile")[0]["profile"]["totals"]
    assert (totals["global_load_requests"], totals["global_store_requests"]) == (2 * (4 + 2), 2)


def test_launches_add_up(save):
    job = copy_job(steps=[{"for": "t in 0..300", "steps": [{"global": "n", "local": 32}]}], **{"global": None})
    (kernel,) = profiled(save(job), "--profile")[0]["profile"]["kernels"]
    assert (kernel["launches"], kernel["totals"]["global_load_requests"]) == (300, 600)
    assert kernel["sample"] == "256 of 300 launches"


def test_coverage_is_written_as_lcov(save, tmp_path):
    source = save("kernel void k(global const float* x, global float* y, uint n) {\n  size_t i = get_global_id(0);\n"
                  "  if (n > 99)\n    y[i] = 0;\n  if (n == 8)\n    y[i] = 1;\n  y[i] = x[i];\n}\n", "k.cl")
    job = save(copy_job(code=None, source="k.cl", sweep={"n": [8, 64]}))
    said = clrun(job.name, "--report", tmp_path / "c.info", "--report", tmp_path / "r.json", cwd=source.parent)
    assert "profile of" not in said
    covered = "TN:clrun\nSF:k.cl\nDA:2,72\nDA:3,72\nDA:4,0\nDA:5,72\nDA:6,8\nDA:7,72\nLF:6\nLH:5\nend_of_record\n"
    assert (tmp_path / "c.info").read_text() == covered
    assert "bench" not in json.loads((tmp_path / "r.json").read_text())["results"][0]
    clrun(save(copy_job(expect=None)), "--report", tmp_path / "c.info", code=6)
    clrun(job, "--fuzz", "--report", tmp_path / "c.info", code=2, says="coverage is counted only in a plain run")


def test_counts_that_are_cut_short_give_no_rate(save):
    job = copy_job("uint s = 0; for (uint k = 0; k < 40000000; ++k) s += k;\ny[i] = x[i] + (s == 1);", params={"n": 1})
    said = clrun(save(job), "--no-sanitize", "--profile", says=["the counts are too low", "unseen"])
    assert "GB/s" not in said
