"""SPIR-V on each device that takes it. What needs no such device is in test_later_versions.py."""

import pytest
from conftest import clrun, on_devices, spirv_job


@on_devices("spirv_versions")
@pytest.mark.parametrize("module", ["named.spv", "plain.spv"])
def test_spirv(save, device, module):
    for _ in ("built", "from the cache"):
        clrun(save(spirv_job(module)), "-d", device, "--validate")
    clrun(save(spirv_job(module, constants={"0": 3, "7": 0.5})), "-d", device, code=1)
    clrun(save(spirv_job(module, params={"n": 64, "k": 0}, sweep={"k": [2, 5]}, constants={"0": "k"},
                         expect="y[i] = k * x[i]")), "-d", device, says="2 passed")
