"""What the tests of the sanitizer share."""

import json
import os

from conftest import clrun

HEADING = "kernel void {}(global const int* x, global int* y, global float4* v, int n) {{ int i = get_global_id(0);"
WARY = "not checked"


def job_for(body, before="", **members):
    """A job with no check, for 16 items in two groups. The body is on line 4 of its file."""
    return {"code": [before + " " + HEADING.format("k"), *body.split("\n"), "}"], "kernel": "k",
            "params": {"n": 16}, "global": "n", "local": 8,
            "buffers": {"x": {"type": "int", "shape": "n", "range": True},
                        "y": {"type": "int", "shape": "n", "fill": 0, "save": os.devnull},
                        "v": {"type": "float4", "shape": [4, 4]}}} | members


def run_each(save, bodies, *words, before="", **more):
    """The result for each body. One command runs them all, since a driver's first build is the slowest."""
    jobs = [save(job_for(body, before), f"{number:03}.json") for number, body in enumerate(bodies)]
    return json.loads(clrun("--json", *words, *jobs, code=None, **more))["results"]


def is_clean(result):
    return result["status"] in ("passed", "ran") and result.get("sanitized", "").endswith("in full")
