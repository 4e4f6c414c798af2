"""What only some drivers offer. Each test runs on every device that has it, and says so if none has."""

import json

import pytest
from conftest import ROOT, clrun, copy_job

MODULES = ROOT / "tests/cli/spirv"
DEVICES = json.loads(clrun("--list-devices", "--json"))["devices"]


def devices(ability, has=True):
    found = [str(device["index"]) for device in DEVICES if bool(device.get(ability)) == has]
    reason = f"no device {'has' if has else 'lacks'} {ability}"
    return pytest.mark.parametrize("device", found or [pytest.param("", marks=pytest.mark.skip(reason=reason))])


def spirv_job(module="named.spv", **members):
    return copy_job(code=None, source=str(MODULES / module), expect="y[i] = -3 * x[i] + 0.5",
                    constants={"0": -3, "7": 0.5}, args=["x", "y", {"type": "uint", "value": "n"}]) | members


@devices("spirv_versions")
@pytest.mark.parametrize("module", ["named.spv", "plain.spv"])
def test_spirv(save, device, module):
    for _ in ("built", "from the cache"):
        clrun(save(spirv_job(module)), "-d", device, "--validate")
    clrun(save(spirv_job(module, constants={"0": 3, "7": 0.5})), "-d", device, code=1)
    clrun(save(spirv_job(module, params={"n": 64, "k": 0}, sweep={"k": [2, 5]}, constants={"0": "k"},
                         expect="y[i] = k * x[i]")), "-d", device, says="2 passed")


@devices("spirv_versions", has=False)
def test_a_device_without_spirv_skips_the_job(save, device):
    clrun(save(spirv_job()), "-d", device, code=5, says=["skipped", "takes no SPIR-V"])


def test_a_bad_module_or_constant_is_refused(save):
    clrun(save(spirv_job(constants={"1": 2})), code=2, says="no specialisation constant 1; it has 0, 7")
    clrun(save(spirv_job(constants={"0": 0.5})), code=2, says="job.json:")
    clrun(save(copy_job(constants={"0": 1})), code=2, says='for OpenCL C, write "defines"')
    module = save("kernel void k() {} // and so on", "k.spv")
    clrun(save(spirv_job(module)), code=2, says="not a SPIR-V module")
    module.write_bytes((MODULES / "named.spv").read_bytes()[:26])
    clrun(save(spirv_job(module)), code=2, says="cut short")


def svm_job(body, **members):
    job = copy_job(body, **members)
    for buffer in job["buffers"].values():
        buffer["memory"] = "svm"
    return job


@devices("svm")
def test_svm(save, device):
    clrun(save(svm_job("y[i] = x[i];")), "-d", device, "--validate", "--bench", "--budget", "50ms")
    clrun(save(svm_job("y[i + 1] = x[i];")), "-d", device, code=1, says="past the end of y")
    part = svm_job("if (i < 63) y[i] = x[i];", args={"x": {"buffer": "x", "offset": 1}},
                   expect={"that": "y[i] = x[i + 1]", "for": "i in 0..63"})
    clrun(save(part), "-d", device)


@devices("uneven_groups")
def test_uneven_groups(save, device):
    job = copy_job("y[i] = get_local_size(0);", local=48, expect="y[i] = i < 48 ? 48 : 16")
    clrun(save(job), "-d", device, code=2, says="-cl-std=CL2.0")
    clrun(save(job), "-d", device, "--options", "-cl-std=CL2.0")


@devices("uneven_groups", has=False)
def test_a_device_without_uneven_groups(save, device):
    clrun(save(copy_job(local=48, options="-cl-std=CL3.0")), "-d", device, code=2, says="no uneven work-groups")


def test_features_are_required(save):
    clrun(save(copy_job(requires="__opencl_c_int64")))
    clrun(save(copy_job(requires="__opencl_c_no_such")), code=5, says="lacks __opencl_c_no_such")
