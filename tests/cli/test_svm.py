"""Shared virtual memory on each device that has it."""

from conftest import clrun, copy_job, on_devices


def svm_job(body, **members):
    job = copy_job(body, **members)
    for buffer in job["buffers"].values():
        buffer["memory"] = "svm"
    return job


@on_devices("svm")
def test_svm(save, device):
    clrun(save(svm_job("y[i] = x[i];")), "-d", device, "--validate", "--bench", "--budget", "50ms")
    clrun(save(svm_job("y[i + 1] = x[i];")), "-d", device, code=1, says="past the end of y")
    part = svm_job("if (i < 63) y[i] = x[i];", args={"x": {"buffer": "x", "offset": 1}},
                   expect={"that": "y[i] = x[i + 1]", "for": "i in 0..63"})
    clrun(save(part), "-d", device)
