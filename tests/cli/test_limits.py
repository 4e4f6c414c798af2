"""A smaller device's limits, from a job or from --limits."""

import json
import re

import pytest
from conftest import UNSANITIZED, clrun, copy_job, results

THROUGH_LOCAL = """__local float room[1024]; size_t at = get_local_id(0) * 7 % 1024;
room[at] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); y[i] = room[at];"""
WITH_ARGUMENT = copy_job(THROUGH_LOCAL.replace("__local float room[1024];", ""), args={"room": {"local": 1024}})
WITH_ARGUMENT["code"][0] = WITH_ARGUMENT["code"][0].replace("uint n", "uint n, __local float* room")
FROM_CONSTANT = copy_job()
FROM_CONSTANT["code"][0] = FROM_CONSTANT["code"][0].replace("__global const", "__constant")


@UNSANITIZED
@pytest.mark.parametrize("job, name, needed, says", [
    (copy_job(local=32), "largest_group", 32, "a work-group has 32 work-items, and the limit largest_group is 31"),
    (copy_job(THROUGH_LOCAL), "local_memory", 4096, "the local memory of k takes 4096 bytes"),
    (WITH_ARGUMENT, "local_memory", 4096, "the limit local_memory is 4095"),
    (FROM_CONSTANT, "constant_memory", 256, "the __constant parameter x takes 256 bytes"),
    (copy_job(), "largest_buffer", 256, "x takes 256 bytes, and the limit largest_buffer is 255"),
])
def test_a_launch_must_fit(save, job, name, needed, says):
    path = save(job | {"limits": {name: needed - 1}})
    clrun(path, code=4, says=["job.json:", says])
    clrun(path, "--limits", f"{name}={needed}")
    clrun(save(job), "--limits", f"{name}={needed - 1}", code=4, says=[says, f"--limits {name}={needed - 1}"])


@UNSANITIZED
def test_a_group_that_is_left_to_the_driver_stays_within_the_limit(save):
    job = save(copy_job("y[i] = x[get_local_id(0)];", limits={"largest_group": 24}))
    assert results(job, code=1)[0]["launches"][0]["local"] == [16]


@UNSANITIZED
def test_a_tuning_keeps_to_the_limits(save):
    job = copy_job(params={"n": 64, "group": 8}, local="group", tune={"group": [8, 64]}, limits={"largest_group": 32})
    best = json.loads(clrun(save(job), "--tune", "--budget", "2s", "--json"))["best"][0]
    assert best["params"]["group"] == 8 and any("largest_group" in each.get("reason", "") for each in best["variants"])


@pytest.mark.parametrize("body, code, says", [
    ("double v = x[i]; y[i] = v;", 3, "job.json:5:4: error: use of undeclared identifier 'double_which_the_limits"),
    ("y[i] = convert_double2((float2)x[i]).x;", 3, "double_which_the_limits_rule_out"),
    ("y[i] = x[i] * M_PI / M_PI;", 3, "M_PI"),
    ("#ifdef cl_khr_fp64\ndouble v = x[i]; y[i] = v;\n#else\ny[i] = x[i];\n#endif", 0, "passed"),
    ("#ifdef cl_khr_fp64\ny[i] = x[i];\n#else\ny[i] = x[i + 1];\n#endif", 1, "reads x[64]"),
    ("y[i] = (x[i] + 1e6) - 1e6;", 1, "correct"),
])
def test_without_doubles_a_program_is_built_as_it_would_be_there(save, body, code, says):
    clrun(save(copy_job(body)))
    clrun(save(copy_job(body, limits={"doubles": False})), code=code, says=says)


@UNSANITIZED
def test_limits_bind_neither_a_reference_nor_a_job_that_is_skipped(save):
    plain = "__kernel void k(__global const float* x, __global float* y) { double v = x[I]; y[I] = v; }"
    reference = {"code": plain.replace("I", "get_global_id(0)"), "local": 64}
    clrun(save(copy_job(expect=None, reference=reference)), "--limits", "doubles=false, largest_group=8")
    clrun(save(copy_job(requires="cl_khr_fp64")), "--limits", "doubles=FALSE", code=5, says="the limits rule out")


@pytest.mark.parametrize("name, value, says", [("local_mem", 5, "did you mean 'local_memory'"),
                                               ("local_memory", "much", "takes a size above 0"),
                                               ("largest_group", 0, "from 1 up"), ("doubles", 2, "true or false")])
def test_a_bad_limit_is_refused(save, name, value, says):
    clrun(save(copy_job(limits={name: value})), code=2, says=["job.json:", says])
    clrun("--limits", f"{name}={value}", code=2, says=says)


@UNSANITIZED
def test_a_program_may_put_float_in_the_place_of_double(save):
    job = copy_job("#ifndef cl_khr_fp64\n#define double float\n#endif\ndouble v = x[i]; y[i] = v;", options="-Werror")
    clrun(save(job), "--limits", "doubles=false")


@UNSANITIZED
def test_a_devices_limits_are_printed_as_the_option_takes_them(save):
    limits = re.search(r"as --limits +(\S+local_memory=\d+\S+)", clrun("--list-devices", "-v"))[1]
    clrun(save(copy_job()), "--limits", limits)


def test_a_limit_is_one_value(save):
    clrun(save(copy_job(limits={"largest_group": [16, 16]})), code=2, says="largest_group takes one value")
