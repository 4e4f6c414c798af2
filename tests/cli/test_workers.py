"""What a worker may touch. One on another machine could do no more."""

import re

import numpy
import pytest
from conftest import CLRUN, IS_SANITIZED, clrun, copy_job


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitized program cannot be traced")
def test_a_worker_names_no_file_of_the_users_and_maps_nothing_of_its_parents(save, tmp_path):
    save("#define SAME(v) (v)", "include/same.h")
    save('#include "same.h"\nkernel void k(global const float* x, global float* y) {'
         " y[get_global_id(0)] = SAME(x[get_global_id(0)]); }", "k.cl")
    save({"include": "include"}, "base.json")
    job = save(copy_job(code=None, source="k.cl", extends="base.json", expect=None, reference={"files": {"y": "x.npy"}},
                        buffers={"x": {"file": "x.npy"}, "y": {"type": "float", "shape": "n", "save": "y.npy"}}))
    numpy.save(job.parent / "x.npy", numpy.arange(64, dtype=numpy.float32))
    (tmp_path / "trace").mkdir()
    clrun(job, "--no-cache", "--dump", job.parent / "dump",
          program=("strace", "-ff", "-o", tmp_path / "trace/of", "-s", "999", "-e", "trace=%file,mmap", CLRUN))
    assert numpy.load(job.parent / "y.npy")[63] == 63

    traces = [path.read_text() for path in (tmp_path / "trace").iterdir()]
    [parent] = [trace for trace in traces if "base.json" in trace and "job.json" in trace]
    assert all(name in parent for name in ("k.cl", "same.h", "x.npy", "y.npy"))
    assert "MAP_SHARED" not in parent
    assert any('"--worker"' in trace for trace in traces)
    for trace in traces:
        assert trace == parent or not re.findall(r"^(?:open|creat|mkdir|rename|link).*my caf.*", trace, re.M)
