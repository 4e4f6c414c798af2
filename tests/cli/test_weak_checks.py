"""What a pass proves: weak checks, idle inputs and the whole job's verdict on them."""

import json

from conftest import UNSANITIZED, clrun, copy_job, results

pytestmark = UNSANITIZED
LOOSE = {"that": "y[i] = x[i]", "abs": 1}


def test_a_weak_check_is_inconclusive_and_fails_under_validate(save):
    job = save(copy_job(expect=LOOSE))
    clrun(job, code=6, says=["0/64 correct, 64 undecided", "largest tolerance 1", "weak checks: its tolerance"])
    clrun(job, "--validate", code=1, says="y has only weak checks")
    check = results(job, code=6)[0]["checks"][0]
    assert (check["undecided"], check["largest_allowance"], check["outputs"]) == (64, 1, ["y"])


def test_a_result_on_the_right_is_checked_too(save):
    clrun(save(copy_job(expect={"that": "x[i] = after.y[i]", "abs": 1})), "--validate", code=1, says="y has only weak")


def test_what_excuses_a_weak_check(save):
    assert "warning" not in clrun(save(copy_job(expect=LOOSE | {"weak": True})), "--validate")
    clrun(save(copy_job(expect=[LOOSE, "y[i] >= x[i]"])), "--validate", says="this check is weak")


def test_only_the_cases_that_run_count(save):
    job = save(copy_job(params={"n": 64, "t": 0.0}, sweep={"t": [0.001, 1]}, expect=LOOSE | {"abs": "t"}))
    clrun(job, "--set", "t=1", code=6, says="only weak checks")
    clrun(job, "--filter", "t=1", code=6, says="only weak checks")


def test_a_check_is_weak_only_if_it_is_in_every_case(save, tmp_path):
    def job(tolerances):
        return save(copy_job(params={"n": 64, "t": 0.0}, sweep={"t": tolerances}, expect=LOOSE | {"abs": "t"}))
    assert "warning" not in clrun(job([0.001, 1]), "--validate")
    failure = clrun(job([1, 2]), "--validate", code=1, says="only weak checks")
    assert "--set" not in failure
    clrun(job([1, 2]), "--validate", "--fuzz-cases", 3, code=1, says="only weak checks")

    shards = [tmp_path / "1.json", tmp_path / "2.json"]
    for number, shard in enumerate(shards, 1):
        clrun(job([1, 2]), "--validate", "--shard", f"{number}/2", "--report", shard)
    clrun("--merge", *shards, code=1, says="only weak checks")


def test_reports_show_the_tolerance_and_the_warning(save, tmp_path):
    reports = [tmp_path / f"report.{ending}" for ending in ("md", "html", "xml")]
    job = save(copy_job(expect=[LOOSE, "y[i] >= x[i]"]))
    clrun(job, *(word for report in reports for word in ("--report", report)))
    for report in reports:
        assert "largest tolerance 1" in report.read_text() and "this check is weak" in report.read_text()


def test_an_input_is_idle_only_if_no_check_misses_it(save):
    job = copy_job(expect=["y[i] = x[i] + 1e-12 * z[i]"])
    job["buffers"]["z"] = {"type": "float", "shape": "n", "random": True}
    job["buffers"]["x"]["random"] = [1, 2]
    clrun(save(job), "--validate", says="the input z cannot change any verdict")
    job["expect"].append("y[i] + z[i] = x[i] + z[i]")
    assert "warning" not in clrun(save(job), "--validate")


def test_relaxed_math_follows_the_options(save):
    # With nextafter there is no copy in double, to show that the error is the kernel's own.
    job = copy_job("y[i] = nextafter(sin(x[i]) + 1e-4f, 0);", expect="y[i] = sin(x[i])")
    clrun(save(job), code=1)
    clrun(save(job | {"options": "-cl-fast-relaxed-math"}))


def test_variables_of_a_program_start_afresh_in_each_repeat(save):
    # The result equals the marker of an unwritten byte, so the case runs twice.
    job = {"code": ["global int calls = 0xA6;", "kernel void k(global uchar* y) { y[0] = ++calls; }"],
           "options": "-cl-std=CL2.0", "buffers": {"y": {"type": "uchar", "shape": 1}}, "global": 1,
           "expect": "y[i] = 0xA7"}
    clrun(save(job))
    assert "run to run" not in clrun(save(job | {"expect": "y[i] = 1"}), code=1, says="got 167")


def test_an_output_that_is_added_to_is_named(save):
    job = copy_job("y[i] += x[i];")
    job["buffers"]["x"]["random"] = [0, 9]
    for kind in ("float", "int"):
        typed = json.loads(json.dumps(job).replace("float", kind))
        output = clrun(save(typed), code=1, says="y is read before it is written")
        assert kind == "int" or "never written" not in output
    assert "is read" not in clrun(save(copy_job("if (i < 9) y[i] = x[i];")), code=1, says="55 never written")
