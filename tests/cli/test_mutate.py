"""--mutate: the faults that it plants, its verdict on each, and its reports."""

import json

import pytest
from conftest import ROOT, clrun, copy_job, results

CLAMP = """kernel void k(global const float* x, global float* y, uint n) {
  size_t i = get_global_id(0);
  if (i >= n) return;
  y[i] = fabs(x[i]);
  if (x[i] > 5) y[i] = 5; // <b>
}
"""
RACES = """kernel void k(global const int* x, global int* y, global int* total) {
  local int t[8];
  t[get_local_id(0)] = x[get_local_id(0)];  // clrun: no mutants
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_local_id(0)] = t[0];  /* CLRUN: No Mutants */
  atomic_inc(total);
}"""


def mutation_of(*words, **more):
    (result,) = results("--mutate", *words, **more)
    return result["mutation"]


def outcomes(mutation):
    return {mutant["after"]: mutant["outcome"] for mutant in mutation["mutants"]}


def planted(job):
    """The lines of the mutants, of which only one is tried."""
    return list(outcomes(mutation_of(job, "--budget", 1)))


@pytest.fixture
def weak(save):
    save(CLAMP, "k.cl")
    return save(copy_job(code=None, source="k.cl", local=16, expect="y[i] = x[i] > 5 ? 5 : abs(x[i])"))


def test_survivors_say_what_the_job_lacks_and_a_better_job_has_none(weak, save):
    clrun(weak, "--mutate", "--min-score", "90%", code=1, says=[
        "k.cl:3:7: mutant 3 survives: a guard removed\n  - if (i >= n) return;\n  + if (false) return;\n"
        "    reached; `i >= n` is always false", "no multiple of the work-group",
        "`x[i]` is never negative: add negative inputs", "y[i] = 6; // <b>\n    never reached",
        "--min-score asks for 90%", "--mutate --min-score 90%"])
    better = json.loads(weak.read_text()) | {"global": "round_up(n, 16)", "params": {"n": 300}}
    better["buffers"]["x"]["random"] = [-9, 9]
    clrun(save(better), "--mutate", "--min-score", "100%", says="score 100%")


def test_a_job_that_fails_gets_no_mutants(save):
    (result,) = results(save(copy_job("y[i] = 0;")), "--mutate", code=1)
    assert "mutation" not in result and result["checks"][0]["wrong"] == 64


def test_one_mutant_again(weak):
    clrun(weak, "--mutant", 2, says=["mutant 2 is caught", "y[1]: never written"])
    clrun(weak, "--mutant", 3, says=["mutant 3 survives", "0 of 1 mutant caught"])
    clrun(weak, "--mutant", 999, code=2, says="there is no mutant 999")


def test_every_kind_of_fault(save):
    save("\ufeffint least(int a) { return min(a, 7); }\nconstant float table[2] = {0.25f, 3};", "h.h")
    lines = planted(save(copy_job(code=[
            '#include "h.h"', "kernel void k(global const float* x, global float* y, uint n) {",
            "size_t i = get_global_id(0);", "float s = 1.5f;", "for (int j = 0; j < n % 3; j++, s++)",
            "s += table[j] - x[i];", "if (i > 0 && n)", "s = least(n);", "y[i] = x[i];", "}"])))
    for line in ["int least(int a) { return max(a, 7); }", "int least(int a) { return a; }",
                 "constant float table[2] = {0.2501f, 3};", "size_t i = get_local_id(0);",
                 "size_t i = get_global_id(1);", "float s = 1.501f;",
                 "for (int j = 0; j <= n % 3; j++, s++)", "for (int j = 0; j + 1 < n % 3; j++, s++)",
                 "for (int j = 0; j < n % 3; j += 2, s++)", "s += table[j] + x[i];", "s += table[j];",
                 "s += table[j + 1] - x[i];", "s = table[j] - x[i];", ";", "if (i >= 0 && n)", "if (i > 0)"]:
        assert line in lines


def test_no_mutants_where_they_would_change_nothing(save):
    job = save(copy_job(code="""
        #define TWICE(a) ((a) * 2)
        float unused(float v) { return v + 11; }
        kernel void other(global float* y) { y[0] = 11; }
        kernel void k(global const float* x, global float* y, uint n) {
          float room[2 + 11];
          int i = get_global_id(0) + ZERO;
        #if ZERO
          i += 11;
        #endif
          if (ZERO) i += 11;
          for (int j = 0; j < ZERO; ++j) i += 11;
          switch (ZERO) { case 1: i += 11; case 0: break; default: i += 11; }
          y[i] = TWICE(x[i]) / 2;
          if (!ZERO) return;
          y[i] = 11;
        }""", kernel="k", defines={"ZERO": 0}))
    (result,) = results(job, "--mutate", "--budget", 1)
    assert not [mutant for mutant in result["mutation"]["mutants"] if "11" in mutant["before"]]
    assert "int i = get_global_id(0) - ZERO;" not in outcomes(result["mutation"])
    assert "warnings" not in result


def test_the_bodies_of_macros_get_mutants(save):
    save("""#define GAIN 2
#define SCALE(v) v.x * GAIN
#define BUTTERFLY(a, b) do { \\
float2 t = a - b; \\
  a += b; b = t; } while (0)
#define AT(name, k) name##s[k + 1]
kernel void k(global const float2* xs, global float2* y) {
  int i = get_global_id(0);
  float2 p = xs[i], q = AT(x, i * 1);
  BUTTERFLY(p, q);
  y[i] = (float2)(SCALE(p), p.y);
}""", "k.cl")
    job = save({"source": "k.cl", "global": 8, "expect": [f"y[i].{lane} = {gain} * (xs[i].{lane} + xs[i + 1].{lane})"
                                                          for lane, gain in (("x", 2), ("y", 1))],
                "buffers": {"xs": {"type": "float2", "shape": 9, "random": True}, "y": {"type": "float2", "shape": 8}}})
    found = outcomes(mutation_of(job))
    for line in ["#define SCALE(v) v.x / GAIN", "#define SCALE(v) v.x * (GAIN + 1)", "a -= b; b = t; } while (0)",
                 "#define AT(name, k) name##s[k - 1]", "float2 p = xs[i], q = AT(x, i * 2);"]:
        assert found[line] == "caught"
    # Nothing reads the difference.
    assert found["float2 t = a + b; \\"] == "survived" and "invalid" not in found.values()


def test_a_shared_build_judges_as_one_for_each(save):
    """In three dimensions with an offset, which is where the choice of a mutant travels."""
    job = save({"code": ["kernel void k(global int* y) {",
                         "int d = get_global_id(2) - get_global_offset(2) - get_work_dim();",
                         "y[d + 3] = abs(d) < 9; }"],
                "buffers": {"y": {"type": "int", "shape": 4}}, "global": [1, 1, 4], "offset": [0, 0, 5],
                "expect": "y[i] = 1"})
    shared, apart = mutation_of(job), mutation_of(job, "--build-each")
    assert outcomes(shared) == outcomes(apart)
    assert outcomes(shared)["y[d + 3] = d < 9; }"] == "survived"
    assert (shared["batches"], apart["batches"]) == (2, apart["found"])


def test_a_hang_and_a_crash_are_caught(save):
    job = save(copy_job(code=["kernel void k(global const float* x, global volatile float* y, uint n) {",
                              "size_t i = get_global_id(0); y[i] = 1; // clrun: no mutants",
                              "while (y[i] != 0) // clrun: no mutants", "y[i] = 0;",
                              "y[i + ((size_t)n << 36) * // clrun: no mutants", "0", "] = x[i]; }"]))
    statuses = {mutant["after"]: mutant.get("status") for mutant in mutation_of(job)["mutants"]}
    assert (statuses["y[i] = 1;"], statuses["1"]) == ("timeout", "crashed")


def test_races_are_looked_for_or_listed_apart(save):
    save(RACES, "k.cl")
    job = save({"source": "k.cl", "global": 8, "local": 8, "expect": ["y[i] = x[0]", "total[0] > 0"], "buffers": {
        "x": {"type": "int", "shape": 8, "random": [1, 9]}, "y": {"type": "int", "shape": 8},
        "total": {"type": "int", "shape": 1, "fill": 0}}})
    races = [mutant for mutant in mutation_of(job)["mutants"] if mutant["kind"] in ("barrier", "atomic")]
    assert [(mutant["outcome"], mutant["needs_sanitizer"]) for mutant in races] == [("caught", True)] * 2

    clrun(job, "--mutate", "--no-sanitize", says=["may be a race", "score 100%", "2 that only a race would show"])


def test_every_program_counts_and_the_reference_is_left_alone(save):
    job = save(copy_job(code=["float f(float v) { return v * 3; }",
                              "kernel void plain(global const float* x, global float* y) { y[0] = f(x[0]); }",
                              "kernel void k(global const float* x, global float* y) {", "#if WAY", "y[0] = f(x[0]);",
                              "#else", "*y = f(*x);", "#endif", "}"], kernel="k", expect=None, defines={"WAY": "way"},
                        params={"n": 1, "way": 0}, sweep={"way": [0, 1]}, reference={"kernel": "plain"}))
    mutants = mutation_of(job)["mutants"]
    assert {mutant["before"] for mutant in mutants} == {
        "float f(float v) { return v * 3; }", "y[0] = f(x[0]);", "*y = f(*x);"}
    assert {mutant["outcome"] for mutant in mutants} == {"caught"}


def test_shards_add_up(weak, tmp_path):
    parts = [tmp_path / f"{shard}.json" for shard in (1, 2)]
    for shard, part in enumerate(parts):
        clrun(weak, "--mutate", "--shard", f"{shard + 1}/2", "--report", part)
    assert outcomes(results("--merge", *parts)[0]["mutation"]) == outcomes(mutation_of(weak))
    clrun("--merge", *parts, "--min-score", "99%", code=1)
    clrun(weak, "--mutate", "--shard", "2/2", "--set", "n=32", "--budget", 1, "--report", parts[1])
    clrun("--merge", *parts, code=2, says="not shards of the same")


def test_reports(weak):
    folder = weak.parent
    clrun("job.json", "--mutate", "--report", "r.html", "--report", "r.md", "--mutation-report", "stryker.json",
          cwd=folder, env={"GITHUB_ACTIONS": "true"}, says="::warning file=k.cl,line=3,col=7,")
    page = (folder / "r.html").read_text()
    assert page.count('class="survivor"') == 3 and "<b>" not in page
    assert page.count("<td><code>") == len(CLAMP.splitlines())
    assert "mutant 3 survives" in (folder / "r.md").read_text()
    file = json.loads((folder / "stryker.json").read_text())["files"]["k.cl"]
    assert file["source"] == CLAMP
    assert {mutant["status"] for mutant in file["mutants"]} == {"Killed", "Survived", "NoCoverage"}
    assert file["mutants"][2]["location"] == {"start": {"line": 3, "column": 7}, "end": {"line": 3, "column": 13}}
    clrun(folder, says="passed")


def test_mistakes(weak):
    clrun(weak, "--min-score", "90%", code=2, says="--min-score needs --mutate")
    clrun(weak, "--mutate", "--min-score", "101%", code=2, says="above 100%")
    clrun(weak, "--mutate", "--bench", code=2, says="no use for --bench")
    clrun(weak, "--mutate", "--shard", "1/2", "--min-score", "1%", code=2, says="give --min-score to --merge")
    clrun(weak, "--mutate", "--mutation-report", weak, code=2, says="is no report of clrun")
    clrun(weak, "--mutate", env={"CLRUN_CLANG": "/no/clang"}, code=4, says="cannot start /no/clang")


def test_an_example():
    """tests/bench/run.py has all of them, which take minutes."""
    clrun(ROOT / "jobs/histogram.json", "--mutate", "--min-score", "95%")
