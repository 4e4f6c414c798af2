"""What only some drivers offer, and what the others say."""

from conftest import ROOT, clrun, copy_job, on_devices, spirv_job


@on_devices("spirv_versions", has=False)
def test_a_device_without_spirv_skips_the_job(save, device):
    clrun(save(spirv_job()), "-d", device, code=5, says=["skipped", "takes no SPIR-V"])


def test_a_bad_module_or_constant_is_refused(save):
    clrun(save(spirv_job(constants={"1": 2})), code=2, says="no specialisation constant 1; it has 0, 7")
    clrun(save(spirv_job(constants={"0": 0.5})), code=2, says="job.json:")
    clrun(save(copy_job(constants={"0": 1})), code=2, says='for OpenCL C, write "defines"')
    module = save("kernel void k() {} // and so on", "k.spv")
    clrun(save(spirv_job(module)), code=2, says="not a SPIR-V module")
    module.write_bytes((ROOT / "tests/cli/spirv/named.spv").read_bytes()[:26])
    clrun(save(spirv_job(module)), code=2, says="cut short")


@on_devices("uneven_groups")
def test_uneven_groups(save, device):
    job = copy_job("y[i] = get_local_size(0);", local=48, expect="y[i] = i < 48 ? 48 : 16")
    clrun(save(job), "-d", device, code=2, says="-cl-std=CL2.0")
    clrun(save(job), "-d", device, "--options", "-cl-std=CL2.0")


@on_devices("uneven_groups", has=False)
def test_a_device_without_uneven_groups(save, device):
    clrun(save(copy_job(local=48, options="-cl-std=CL3.0")), "-d", device, code=2, says="no uneven work-groups")


def test_features_are_required(save):
    clrun(save(copy_job(requires="__opencl_c_int64")))
    clrun(save(copy_job(requires="__opencl_c_no_such")), code=5, says="lacks __opencl_c_no_such")
