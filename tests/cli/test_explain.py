"""--explain tells who wrote an element and from what, and --print takes a slice."""

import shlex

import pytest
from conftest import ROOT, clrun, copy_job, results
from sanitizing import run_each
from test_sanitizer_idioms import HELPERS, RIGHT

SOURCE = str(ROOT / "tests/cli/looking/faults.cl")


def ramp(kind, shape="n"):
    return {"type": kind, "shape": shape, "range": True}


SMOOTH = {"source": SOURCE, "kernel": "smooth", "params": {"n": 64}, "global": "n",
          "buffers": {"x": ramp("float"), "y": {"type": "float", "shape": "n"}},
          "expect": "y[i] = x[max(i - 1, 0)] + x[min(i + 1, n - 1)]"}
PRODUCT = {"source": SOURCE, "kernel": "product", "params": {"n": 64}, "global": ["n", "n"], "local": [8, 8],
           "buffers": {"a": ramp("float", ["n", "n"]), "b": {"type": "float", "shape": ["n", "n"], "fill": 1},
                       "c": {"type": "float", "shape": ["n", "n"]}},
           "expect": {"that": "c[i, j] = sum(k in 0..n, a[i, k] * b[k, j])", "ulp": 0}}
TWO_PASSES = {"source": SOURCE, "params": {"n": 32},
              "buffers": {"x": ramp("int"), "parts": {"type": "int", "shape": "n / 8"},
                          "y": {"type": "int", "shape": 1}},
              "steps": [{"kernel": "add_groups", "global": "n", "local": 8}, {"kernel": "add_parts", "global": 1}],
              "expect": "y[0] = sum(i in 0..n, x[i])"}
STRIDES = {"source": SOURCE, "kernel": "strides", "params": {"n": 4000, "skipped": -1}, "global": 4,
           "buffers": {"x": ramp("int"), "y": {"type": "int", "shape": "n"}}, "expect": "y[i] = 2 * x[i]"}


def explanations(job, *targets, words=(), code=1):
    (result,) = results(job, *[f"--explain={target}" for target in targets], *words, code=code)
    return result["explanations"]


def notes_on(explanation, line):
    return [note for each in explanation["path"] if f".cl:{line}:" in each.get("place", "") for note in each["notes"]]


def marked(explanation):
    return [note for each in explanation["path"] if each.get("marked") for note in each["notes"]]


def test_a_failure_ends_with_the_command_that_explains_it(save):
    last = clrun(save(SMOOTH), code=1).splitlines()[-1]
    assert last.startswith("failed; to repeat: clrun ") and last.endswith(" --explain 'y[0]'")
    clrun(*shlex.split(last)[4:], code=1, says=[
        "y[0] = 2, wanted 1\n  written in smooth by work-item 0, at ", "faults.cl:4:3\n", "0 >= 63: false",
        "reads x[0] = 0; reads x[2] = 2; writes y[0] = 2", "the reference reads x[0] = 0, x[1] = 1\n",
        "the kernel does not read x[1]\n  in their place it reads x[2]\n"])


def test_what_keeps_an_element_from_being_written(save):
    (guarded,) = explanations(save(SMOOTH), "y[n - 1]")
    assert guarded["summary"][:2] == ["y[63] is unwritten, wanted 125", "no work-item writes it"]
    assert "the test i >= n - 1 at " in guarded["summary"][3] and marked(guarded) == ["63 >= 63: true"]
    (beyond,) = explanations(save(SMOOTH | {"global": 32}), "y[40]")
    assert beyond["summary"][2] == "in smooth it would fall to work-item 40, but the global size is 32"
    (skipped,) = explanations(save(STRIDES), "y[2001]", words=["--set", "skipped=2001"])
    assert skipped["item"] == [1] and marked(skipped) == ["2001 == 2001: true"]


def test_values_are_followed_through_local_memory(save):
    element, array = explanations(save(PRODUCT), "c[17, 3]", "rows")
    assert [(each["item"], each["launch"]) for each in element["writers"]] == [([3, 17], 1)]
    assert "local id (3, 1) in work-group (0, 2)" in element["summary"][1]
    assert f"reads rows[1][0] = {17 * 64}, from work-item (0, 17) on line 12" in notes_on(element, 16)
    assert element["reference"] == ["the reference reads a[17, 0..64], b[0..64, 3]",
                                    "the kernel does not read a[17, 8], b[8, 3]"]
    turns = [note for note in notes_on(element, 11) if note.startswith("turn")]
    assert turns[0] == "turn 1 of 8" and turns[-1] == "turn 8 of 8" and len(turns) < 8
    assert array["contents"][:2] == ["barrier 1 on line 14", "  rows[0][0]: " + " ".join(map(str, range(1024, 1032)))]
    assert "barrier 2 on line 17: no change" in array["contents"]


def test_an_earlier_launch_is_named_and_can_be_asked_about(save):
    total, item, array = explanations(save(TWO_PASSES), "y", "9@add_groups", "sums@1", code=0)
    assert total["summary"][0] == "y[0] = 496, wanted 496" and total["writers"][0]["launch"] == 2
    assert "reads parts[1] = 92, from work-item 8 on line 30 in launch 1 (add_groups)" in notes_on(total, 35)
    assert "reads sums[5] = 13, from work-item 13 on line 25" in notes_on(item, 28)
    assert array["contents"][1::2] == ["  sums[0]: 0 1 2 3 4 5 6 7", "  sums[0]: 4 6 8 10", "  sums[0]: 12 16"]


def test_swaps_are_followed(save):
    steps = [{"for": "t in 0..12", "steps": [{"global": "n"}, {"swap": ["x", "y"]}]}]
    job = copy_job("if (x[i] < 3 || i) y[i] = x[i] + 1;", steps=steps, expect=None, **{"global": None})
    job["buffers"] = {name: {"type": "float", "shape": "n", "fill": 0} for name in "xy"}
    latest, early, first = explanations(save(job), "x[5]", "y[0]", "y[5]@1", code=0)
    assert latest["summary"][0] == "x[5] = 12" and "written in launch 12 (k, t = 11)" in latest["summary"][1]
    assert any("in launch 11 (k)" in note for each in latest["path"] for note in each["notes"])
    assert early["writers"][0]["launch"] == 11 and first["writers"][0]["value"] == "1"


@pytest.mark.parametrize("size", [4000, 2_000_000])
def test_a_long_loop_keeps_its_ends_and_the_turn_that_is_asked_about(save, size):
    (element,) = explanations(save(STRIDES), "y[2002]", words=["--set", f"n={size}"], code=0)
    last = size // 4
    assert [note for note in notes_on(element, 42) if note.startswith("turn")] == [
        f"turn {number} of {last}" for number in (1, 2, 501, last)]
    assert marked(element) == ["twice() = 4004", "writes y[2002] = 4004"] and len(element["path"]) < 40


def test_a_large_launch_is_searched_where_the_writer_is_likely(save):
    job = save(STRIDES | {"global": "n"})
    (element,) = explanations(job, "y[3000001]", words=["--set", "n=4194304"], code=0)
    assert element["item"] == [3000001] and "were searched for writers" in element["summary"][2]


def test_several_writers_and_a_bad_read(save):
    stored, added, strayed = explanations(save(STRIDES | {"kernel": "crowd", "params": {"n": 4, "skipped": 0}}),
                                          "y[0]", "y[1]", "2")
    assert [(each["item"], each["value"]) for each in stored["writers"]] == [([0], "1"), ([1], "2"), ([2], "3")]
    assert added["summary"][1] == "written in crowd by 4 work-items:"
    assert "reads x[4] out of bounds, where x has 4 elements" in marked(strayed)


@pytest.mark.parametrize("family", ["language", "barriers"])
def test_the_traced_copy_stores_what_the_kernel_does(save, family):
    words = ("--explain", "y[1]", "--explain", "v[0, 1]", "--profile")
    for body, result in zip(RIGHT[family], run_each(save, RIGHT[family], *words, before=HELPERS), strict=True):
        assert result["status"] == "ran" and "nothing was" not in str(result.get("warnings")), body
        said = str(result["explanations"])
        assert "traced copy stores" not in said and "run to run" not in said, body
        assert result["profile"]["totals"]["global_store_requests"] > 0, body


@pytest.mark.parametrize("target, says", [
    ("y[64]", "y[64] is outside y, which is float[64]"), ("y[1, 2]", "y[1, 2] has 2 indices"),
    ("y[0..3]", "it takes one element"), ("y[3", "lacks a ]"), ("z[0]", "no job that was selected has such a buffer"),
    ("y[0].q", "a float has no part .q"), ("64", "no such work-item in smooth, where the global size is 64"),
    ("1.5", "name an element"), ("tile", "no local array in smooth"), ("3@2", "the case has run 1 launch, of smooth"),
])
def test_a_target_that_is_not_there_is_refused(save, target, says):
    clrun(save(SMOOTH), "--explain", target, code=2, says=says)


def test_a_kernel_without_a_copy_keeps_its_verdict(save):
    clrun(save(copy_job()), "--device", "oclgrind", "--explain", "y[0]",
          says="nothing was explained: clrun cannot look inside k: the device is a simulator")


def test_a_traced_copy_that_crashes_leaves_the_verdict(save):
    # Only in a copy has a work-item that name for its state.
    job = copy_job("{ y[i] = x[i]; } if (sizeof(clrun) > 1) __builtin_trap();")
    job["code"].insert(0, "constant char clrun = 0;")
    clrun(save(job), "--no-sanitize", "--explain", "y[0]",
          says="nothing was explained: the copy could not run (crashed")


def test_print_takes_an_element_or_a_slice(save):
    job = {"code": "kernel void k(global float2* p) {}", "buffers": {"p": ramp("float2", [3, 4])}, "global": 1}
    slices = ["p[1, 2]", "p[1][2].y", "p[5]", "p[1.., 2:].x", "p[:, 3].x"]
    (result,) = results(save(job), *[f"--print={each}" for each in slices])
    assert result["printed"] == [
        "p[1, 2] = (12, 13)", "p[1, 2].y = 13", "p[1, 1] = (10, 11)",
        "p[1.., 2:].x: of float2[3, 4]\n  [1, 2] 12 14\n  [2, 2] 20 22",
        "p[:, 3].x: of float2[3, 4]\n  [0, 3] 6\n  [1, 3] 14\n  [2, 3] 22"]
    clrun(save(job), "--print", "p[2..2, 0]", code=2, says="is empty")


def test_a_case_that_lacks_the_target_keeps_its_verdict(save):
    job = save(copy_job(sweep={"n": [8, 64]}))
    small, large = results(job, "--explain", "y[9]", "--explain", "20", "--print", "y[9]")
    assert small["status"] == "passed" and len(small["warnings"]) == 3 and len(large["explanations"]) == 2
    clrun(save(SMOOTH), "--explain", "99", code=2, says=["failed; to repeat", "clrun: --explain 99: there is no such"])


def test_nothing_is_claimed_beyond_what_was_seen(save):
    chained = copy_job("local float t[1]; y[i] = t[0] = x[i];", local=1)
    assert explanations(save(chained), "y[3]", code=0)[0]["reference"][1] == "the kernel reads all of those"
    often = copy_job("for (int k = 0; k < 200000; ++k) *(volatile global float*)y = x[0];", params={"n": 1})
    assert "too often to list" in explanations(save(often), "y", code=0)[0]["summary"][1]
    (absent,) = explanations(save(SMOOTH), "y[n - 1]", words=["--set", "n=4194304"])
    assert absent["summary"][1].startswith("none of the likeliest")


def test_parts_of_elements_are_named(save):
    bodies = ["v[i].xz = 1; ((global uchar*)y)[4 * i + 3] = 2; U u; u.f = 3; y[i] += twice(i);",
              "local int t[16]; event_t e = async_work_group_copy(t, x, 16, 0); wait_group_events(1, &e); y[i] = t[9];"]
    parts, copied = run_each(save, bodies, "--explain", "1", before=HELPERS)
    notes = [note for line in parts["explanations"][0]["path"] for note in line["notes"]]
    assert {"writes v[0, 1].xz = (1, 1)", "writes 1 byte from byte 3 of y[1] = 2", "u.f = 3", "returns 2"} <= set(notes)
    assert "reads t[9] = 9, from this work-item on line 4" in str(copied["explanations"][0]["path"])


def test_a_condition_names_its_element(save):
    clrun(save(copy_job("y[i] = i == 9 ? -1 : 1;", expect="y[i] >= 0")), "--explain", "y", code=1,
          says=["y[9] = -1\n  written in", "--explain 'y[9]'"])
