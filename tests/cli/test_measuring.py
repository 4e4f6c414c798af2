"""--bench, --baseline, --tune and the HTML report. Nothing here depends on how fast the machine is."""

import json

from conftest import clrun, copy_job, results

QUICK = ("--budget", "50ms")


def test_bench_checks_first_and_restores_what_is_changed_in_place(save):
    # The kernel writes far outside its buffer if it ever sees its own result.
    job = copy_job("y[i + (y[i] > 0 ? 1 << 30 : 0)] = 1;", expect="y[i] = 1", work={"bytes": "8 * n", "flops": "n"})
    job["buffers"]["y"]["fill"] = 0
    (result,) = results(save(job), "--bench", "--cold", *QUICK)
    timing = result["bench"]["timing"]
    assert timing["samples"] >= 3 and 0 < timing["minimum"] <= timing["lower_quartile"] <= timing["median"]
    assert result["bench"]["ceiling"]["bytes_per_second"] > 0
    clrun(save(job | {"sweep": {"n": [64, 128]}}), "--bench", *QUICK, says=["median  ", "GB/s"])
    assert "bench" not in results(save(copy_job("y[i] = 0;")), "--bench", code=1)[0]


def test_a_baseline(save, tmp_path):
    job, path = save(copy_job(params={"n": 1 << 20})), tmp_path / "baseline.json"
    clrun(job, "--bench", *QUICK, "--report", path)
    stored = json.loads(path.read_text())

    def compare(seconds, device=stored["results"][0]["device"], *words, **more):
        timing = dict.fromkeys(["median", "lower_quartile", "upper_quartile", "minimum"], seconds) | {"samples": 9}
        stored["results"][0] |= {"device": device, "bench": {"timing": timing}}
        path.write_text(json.dumps(stored))
        clrun(job, "--baseline", path, *QUICK, *words, **more)
    compare(100.0, says="against 100 s")
    compare(1e-9, code=1, says="slower than the baseline in 4 measurements")
    compare(1e-9, "Abacus", says="from another device, Abacus")
    compare(1e-9, "Abacus", "--set", "n=8", says="no timing of this case")
    clrun(job, "--baseline", job, code=2, says="cannot be read as a JSON report")


def test_only_a_right_variant_wins_and_a_second_run_resumes(save, tmp_path):
    body = ("\n#if V == 1\ny[i] = 0;\n#elif V == 2\ny[i + 1000000] = 0;\n#elif V == 3\noops\n#elif V == 4\n"
            "while (*(volatile __global const float*)x < 5) *(volatile __global float*)y = 1;\n"
            "#else\ny[i] = x[i];\n#endif\n")
    job = save(copy_job(body, params={"n": 64, "V": 1}, defines={"V": "V"}, timeout=1000,
                        tune={"V": [5, 1, 2, 3, 4, 6]}, constraints=["V != 6"]))
    env = {"CLRUN_CACHE_DIR": str(tmp_path / "cache")}
    report, t4, page = tmp_path / "r.json", tmp_path / "t4.json", tmp_path / "r.html"
    assert clrun(job, "--tune", "-j1", "--report", report, "--report", page, "--t4", t4,
                 env=env).endswith("--set V=5\n")
    (best,) = json.loads(report.read_text())["best"]
    assert best["params"] == {"V": 5}
    assert {variant["params"]["V"]: variant["status"] for variant in best["variants"]} == {
        1: "failed", 2: "crashed", 3: "build_error", 4: "timeout", 5: "passed"}
    assert {result["invalidity"] for result in json.loads(t4.read_text())["results"]} == {
        "correct", "correctness", "runtime", "compile", "timeout"}
    assert "time by V" in page.read_text()
    clrun(job, "--tune", env=env, says=["4 resumed", "1 timeout"])


def test_the_winner_has_one_time_and_the_export_has_samples(save, tmp_path):
    job = copy_job("for (volatile int turn = 0; turn < W; ++turn) {} y[i] = x[i];", params={"n": 64, "W": 100000},
                   defines={"W": "W"}, tune={"W": [1, 200000]})
    report = json.loads(clrun(save(job), "--tune", "--no-cache", "--json", "--t4", tmp_path / "t4.json"))
    (best,), (result,) = report["best"], report["results"]
    (winner,) = (variant for variant in best["variants"] if variant["params"] == best["params"] == {"W": 1})
    assert best["own_seconds"] > best["seconds"] == winner["timing"]["median"] == result["bench"]["timing"]["median"]
    runtimes = [each["times"]["runtimes"] for each in json.loads((tmp_path / "t4.json").read_text())["results"]]
    assert any(times != sorted(times) for times in runtimes)


def test_the_jobs_own_params_stay_unless_they_are_beaten(save):
    job = copy_job("for (volatile int turn = 0; turn < W; ++turn) {} y[i] = x[i];", params={"n": 64, "W": 1},
                   defines={"W": "W"}, tune={"W": [100000, 200000]})
    assert clrun(save(job), "--tune", "--no-cache", says="own params stay").endswith("--set W=1\n")


def test_what_the_driver_tells_is_shown_and_dumped(save, tmp_path):
    job = save(copy_job("local float room[256]; room[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); y[i] = room[i];"
                        "\n#warning mind this\n", local=64, params={"n": 64, "A": 1}, tune={"A": [1, 2]}))
    clrun(job, "--bench", *QUICK, says="uses     1 KiB local\n")
    (best,) = json.loads(clrun(job, "--tune", "--no-cache", "--json"))["best"]
    assert [variant["resources"]["local_bytes"] for variant in best["variants"]] == [1024] * 2
    for folder in (tmp_path / "built/here", tmp_path / "from the cache"):
        (result,) = results(job, "--set", "A=2", "--dump", folder)
        files = {path.suffix: path for path in folder.glob("job-A=2-*")}
        assert sorted(map(str, files.values())) == sorted(result["dumped"])
        assert files[".bin"].stat().st_size > 0 and "mind this" in files[".log"].read_text()
    clrun(job, "--dump", job / "no", code=4, says="cannot write")


def test_the_local_size_is_tuned_within_a_budget(save):
    clrun(save(copy_job(local=8)), "--tune", "--budget", 3, "--no-cache", says=["3 of 7 variants", "--local "])


def test_a_kept_reference_follows_its_data(save):
    job = copy_job("float s = 0; for (int k = 0; k < n; ++k) s += x[k ^ i]; y[i] = s;", local=1,
                   params={"n": 4096, "v": 1}, tune={"v": [1, 2, 3]}, expect="y[i] = sum(k in 0..n, x[k ^ i])")
    job["buffers"]["x"] = {"type": "float", "shape": "n", "fill": "v"}
    (best,) = json.loads(clrun(save(job), "--tune", "-j1", "--no-cache", "--json"))["best"]
    assert [variant["status"] for variant in best["variants"]] == ["passed"] * 3


def test_each_size_of_a_sweep_is_tuned(save):
    body = "for (volatile int k = 0; k < 5000; k++); y[i] = V == n % 10 ? x[i] : 0;"
    job = save(copy_job(body, params={"n": 61, "V": 1}, defines={"V": "V"}, tune={"V": [1, 2]}, sweep={"n": [61, 62]}))
    own, other = json.loads(clrun(job, "--tune", "--json"))["best"]
    assert (own.get("size"), other["size"]) == (None, {"n": 62})
    assert len(other["variants"]) == 2 and other["options"] == "--set n=62 --set V=2"
    assert len(json.loads(clrun(job, "--tune", "--json", "--set", "n=62"))["best"]) == 1


def test_a_size_that_no_variant_fits_is_named_and_passed_over(save):
    body = "for (volatile int k = 0; k < 5000; k++); y[i] = x[i];"
    job = copy_job(body, params={"n": 64, "L": 8}, local="L", tune={"L": [16, 32]}, constraints=["n % L == 0"],
                   sweep={"n": [40, 96]})
    clrun(save(job), "--tune", says=["n=40 is not tuned: ", "--set n=96 --set L="])


def test_a_winner_must_pass_the_edges_of_the_sweep(save):
    body = "for (volatile int k = 0; k < (V ? 1 : 20000); k++); y[i] = V && n < 64 ? 0 : x[i];"
    job = save(copy_job(body, params={"n": 1024, "V": 0}, defines={"V": "V"}, tune={"V": [0, 1]}, sweep={"n": [16]}))
    best = json.loads(clrun(job, "--tune", "--json"))["best"][0]
    (fast,) = [variant for variant in best["variants"] if variant["params"] == {"V": 1}]
    assert best["params"] == {"V": 0} and fast["reason"].startswith("at n=16: ")


def test_a_variant_with_a_finding_neither_wins_nor_ties(save):
    body = "for (volatile int k = 0; k < (V > 1 ? 500 : 5000); k++); y[i] = x[i];"
    body += "if (V > 1) y[0] = x[0], y[0] += 0 * i;"
    job = save(copy_job(body, params={"n": 64, "V": 1}, defines={"V": "V"}, tune={"V": [1, 2, 3]}))
    (best,) = json.loads(clrun(job, "--tune", "--json"))["best"]
    assert best["params"] == {"V": 1} and not best.get("ties")
    assert any("race" in variant.get("reason", "") for variant in best["variants"])
