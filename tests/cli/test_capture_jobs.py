"""The jobs that --capture writes."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from capturing import OTHER_DEVICE, capture, host, job_of, jobs_in, only, spoil, statuses
from conftest import ROOT, clrun, on_devices


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "my trace"


def test_arguments_of_every_kind(trace, tmp_path):
    capture(trace, host('''
        program = build("""
            typedef float real;
            typedef struct { char tag; float2 speed; } Body;
            kernel void move(global Body* bodies, Body change, constant real* by, local float* spare, global int* none,
                             ulong big, float minus_zero, float nan, int3 three, global char* raw) {
              int i = get_global_id(0) - 3;
              spare[get_local_id(0)] = by[i] * SCALE + copysign(1, minus_zero) + as_int(nan) % 8 + three.z + big % 7;
              bodies[i].speed += change.speed * spare[get_local_id(0)] + (none == 0);
              ((global int*)raw)[i] = change.tag;
            }
            kernel void blur(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
              int2 at = (int2)(get_global_id(0), get_global_id(1));
              write_imagef(out, at, read_imagef(in, sampler, (convert_float2(at) + 0.75f) / 8));
            }
            kernel void add(global const float* a, global const float* same, global float* part) {
              part[get_global_id(0)] = a[get_global_id(0)] + same[get_global_id(0)];
            }""", "-D", "SCALE=1+2", "-cl-mad-enable")
        body = np.dtype({"names": ["tag", "speed"], "formats": ["i1", "2f4"], "offsets": [0, 8]})
        bodies = np.frombuffer(bytes(range(128)) * 8, body)
        program.move(queue, [64], [16], buffer(bodies), bodies[3], buffer(access=flags.READ_ONLY), cl.LocalMemory(64),
                     None, np.uint64(2**64 - 2), np.float32(-0.0), np.uint32(0x7fc00005), np.int32([1, 2, 3, 0]),
                     buffer(access=flags.HOST_NO_ACCESS), global_offset=[3])
        pixels = cl.image_from_array(context, np.arange(192, dtype=np.uint8).reshape(6, 8, 4), 4, norm_int=True)
        out = cl.Image(context, flags.WRITE_ONLY, cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT), (8, 6))
        sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
        program.blur(queue, [8, 6], None, pixels, sampler, out)
        whole = buffer(np.arange(1024, dtype=np.float32))
        program.add(queue, [64], None, whole, whole, whole[1024:1280])
        queue.finish()
    '''), says=["3 jobs for 3 launches", "my trace/blur_"])

    add, blur, move = jobs_in(trace).values()
    assert move["options"] == "-DSCALE=1+2 -cl-mad-enable"
    assert move["structs"] == {"Body": {"tag": "char", "speed": "float2"}}
    assert {name: buffer["type"] for name, buffer in move["buffers"].items()} == {
        "bodies": "Body", "by": "float", "raw": "int"}
    assert (move["args"]["spare"], move["args"]["none"]) == ({"local": 16, "type": "float"}, None)
    assert np.array_equal(np.load(trace / move["buffers"]["by"]["file"]), np.arange(64, dtype=np.float32))
    assert blur["buffers"]["in"]["image"] == {"order": "RGBA", "format": "unorm_int8"}
    assert blur["args"]["sampler"] == {"sampler": {"normalized": True, "address": "repeat", "filter": "linear"}}
    assert add["args"] == {"a": "a", "same": "a", "part": {"buffer": "a", "offset": 256, "count": 64}}

    moved = shutil.move(trace, tmp_path / "elsewhere")
    assert "warning" not in clrun(moved, "--validate", says="3 passed, 0 failed")
    clrun(moved, "--sanitize", says="3 passed, 0 failed")
    (source,) = moved.glob("kernels/*.cl")
    for old, new in [("% 7", "% 9"), ("0.75f", "0.7f"), ("+ same", "- same")]:
        spoil(source, old, new)
    clrun(moved, code=1, says="0 passed, 3 failed")


def test_what_the_launch_leaves_alone_is_no_difference_and_hides_none(trace):
    capture(trace, host('''
        garbage = np.tile(np.float32([np.nan, 1e38, -np.inf, 3e30]), 1024)
        build("kernel void k(global const float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)] / 3; }"
              ).k(queue, [64], None, buffer(), buffer(garbage)).wait()
    '''))
    assert "warning" not in clrun(trace, "--validate")
    clrun(trace, "--sanitize")
    clrun(trace, "--against", f"device:{OTHER_DEVICE}")
    clrun(only(trace, "k_*.json"), "--tune", "--budget", 2, says="best")
    spoil(only(trace, "kernels/k_*.cl"), "/ 3", "/ 3.003f")
    clrun(trace, code=1, says="63 wrong")


def test_padding_counts_if_the_kernel_gets_at_it(trace):
    capture(trace, host('''
        build("""kernel void k(global const float3* x, global float3* y) {
                   vstore3(2 * vload3(get_global_id(0), (global const float*)x), get_global_id(0),
                           (global float*)y); }"""
              ).k(queue, [16], None, buffer(), buffer()).wait()
    '''))
    clrun(trace)
    spoil(only(trace, "kernels/k_*.cl"), "; }", "; if (get_global_id(0) == 1) ((global float*)y)[3] = 9; }")
    clrun(trace, code=1, says="y[3]: got 9")


def test_a_fault_does_not_spread_and_a_race_is_found(trace):
    capture(trace, host('''
        program = build(TWICE + """
            kernel void flip(global float* x) { local float t[64]; int i = get_local_id(0); t[i] = x[i];
                                                barrier(CLK_LOCAL_MEM_FENCE); x[i] = t[63 - i]; }""")
        x = buffer()
        for kernel in program.twice, program.flip, program.twice:
            kernel(queue, [64], [64], x)
        queue.finish()
    '''))
    # Each launch starts from what the one before has left.
    assert len(list(trace.glob("data/*.npy"))) == 4
    spoil(only(trace, "kernels/twice_*.cl"), "barrier(CLK_LOCAL_MEM_FENCE);", "")
    assert statuses(trace, code=1) == ["failed", "passed", "passed"]
    clrun(trace, "--sanitize", code=1, says="data race")


def test_headers_come_along_even_if_they_are_gone(trace, tmp_path):
    capture(trace, host('''
        import shutil
        os.makedirs("project/include/deep")
        open("project/include/deep/a.h", "w").write('#include "../b.h"\\n#define A (B + C)')
        open("project/include/b.h", "w").write("#define B 2")
        open("project/c.h", "w").write("#define C 3")
        program = build(f'#include <deep/a.h>\\n#include "{os.getcwd()}/project/c.h"\\n' + TWICE.replace("2", "A"),
                        "-I", "project/include")
        shutil.rmtree("project")
        program.twice(queue, [64], None, buffer()).wait()
    '''), cwd=tmp_path)
    clrun(trace)
    spoil(next(trace.glob("kernels/**/b.h")), "2", "4")
    clrun(trace, code=1)


def test_a_header_that_changes_makes_another_kernel(trace, tmp_path):
    capture(trace, host('''
        for factor in "3", "4":
            open("factor.h", "w").write("#define A " + factor)
            twice = build('#include "factor.h"\\n' + TWICE.replace("2", "A"), "-I.").twice
            for _ in range(3):
                twice(queue, [64], None, buffer()).wait()
    '''), cwd=tmp_path, says="2 jobs for 6 launches")


def test_the_options_are_those_that_took_effect(trace):
    capture(trace, host('''
        program = cl._cl._Program(context, TWICE.replace("2", "A * M_PI_F"))
        program.build(b"-DA=5 -DM_PI_F=3")
        twice = cl.Kernel(program, "twice")
        try:
            program.build(b"-DA=7")
        except cl.Error:
            twice(queue, [64], None, buffer()).wait()
    '''))
    assert job_of(trace, "twice")["defines"] == {"A": "5"}
    clrun(trace)


def test_a_macro_may_hold_the_folder_of_the_headers(trace, tmp_path):
    (tmp_path / "a.h").write_text("#define A 2")
    capture(trace, host(f'''
        build("#define TEXT(x) #x\\n#define NAME(x) TEXT(x)\\n#include NAME(FOLDER/a.h)\\n" + TWICE.replace("2", "A"),
              "-D", "FOLDER={tmp_path}").twice(queue, [64], None, buffer()).wait()
    '''))
    clrun(trace)
    spoil(tmp_path / "a.h", "2", "3")
    clrun(trace, code=1)
    (tmp_path / "a.h").unlink()
    clrun(trace, says="so it runs a copy of them")


def test_separate_compiling_and_linking(trace):
    capture(trace, host('''
        header = cl.Program(context, "float scaled(float x);")
        parts = [cl.Program(context, '#include "scale.h"\\n' + text).compile(options, headers=[("scale.h", header)])
                 for text, options in [("float scaled(float x) { return BY * x; }", ["-DBY=3"]),
                                       ("kernel void k(global float* x) { x[1] = scaled(x[1]) + BY; }", ["-DBY=4"])]]
        cl.link_program(context, parts).k(queue, [1], None, buffer()).wait()
    '''))
    (job,) = jobs_in(trace).values()
    assert (job["defines"], job["link"][0]["defines"]) == ({"BY": "4"}, {"BY": "3"})
    clrun(trace, says="checked in full")
    spoil(trace / job["link"][0]["source"], "BY * x", "BY + x")
    clrun(trace, code=1, says="got 8, wanted 7")
    spoil(trace / job["link"][0]["source"], "BY + x", "BY +")
    clrun(trace, code=3, says=job["link"][0]["source"] + ":2:")


def test_a_binary_gets_its_source_if_that_was_ever_seen(tmp_path):
    program = host('''
        if not os.path.exists("cached"):
            open("cached", "wb").write(build(TWICE).binaries[0])
        cl.Program(context, [device], [open("cached", "rb").read()]).build().twice(queue, [64], None, buffer()).wait()
    ''')
    for run in "first", "second":
        capture(tmp_path / run, program, cwd=tmp_path, env=os.environ | {"CLRUN_CACHE_DIR": str(tmp_path / "cache")})
        assert job_of(tmp_path / run, "twice")["source"].endswith(".cl")

    trace = tmp_path / "unseen"
    capture(trace, program, "--no-cache", cwd=tmp_path, says="replays only on this driver")
    clrun(trace)
    clrun(trace, "--device", OTHER_DEVICE, code=5, says=".bin was built for")
    (after,) = (trace / name for name in job_of(trace, "twice")["reference"]["files"].values())
    np.save(after, np.load(after)[::-1])
    clrun(trace, code=1)


@on_devices("svm")
def test_shared_virtual_memory(trace, device):
    capture(trace, host('''
        memory = cl.csvm_empty(context, 128, np.float32)
        cl.enqueue_copy(queue, cl.SVM(memory), np.tile(ramp, 2))
        twice = build(TWICE).twice
        twice(queue, [64], None, cl.SVM(memory[5:]))
        cl.enqueue_copy(queue, cl.SVM(memory), np.full(64, memory.ctypes.data, np.uint64))
        twice(queue, [1], None, cl.SVM(memory)).wait()
    '''), env=os.environ | {"DEVICE": device}, says="x holds pointers into shared virtual memory")
    assert job_of(trace, "twice")["args"] == {"x": {"buffer": "x", "offset": 5}}
    assert statuses(trace, "--device", device) == ["passed", "skipped"]


@on_devices("spirv_versions")
def test_spirv(trace, device):
    capture(trace, host(f'''
        program = cl._cl._create_program_with_il(context, open("{ROOT}/tests/cli/spirv/named.spv", "rb").read())
        program.set_specialization_constant(0, np.int32(-3))
        cl.Program(program).build().all_kernels()[0](queue, [64], None, buffer(), buffer(), np.uint32(64)).wait()
    '''), env=os.environ | {"DEVICE": device})
    (job,) = trace.glob("*.json")
    clrun(job, "--device", device)
    spoil(job, '"0": ', '"0": 1, "7": ')
    clrun(job, "--device", device, code=1)


def test_what_cannot_be_captured_never_passes(trace):
    capture(trace, host('''
        count = build("global int n; kernel void count(global float* x) { x[0] = ++n; }", "-cl-std=CL2.0").count
        for _ in range(2):
            count(queue, [1], None, buffer())
        build("kernel void idle(int n) {}").idle(queue, [1], None, np.int32(1)).wait()
    '''), says=[".json: it could not be captured: its program has variables", "no buffer to write"])
    assert statuses(trace) == ["passed", "skipped", "skipped"]
    clrun(trace, says="variables of its own")


def test_a_binary_may_have_variables_too(trace, tmp_path):
    source = "global int n; kernel void count(global float* x) { x[0] = ++n; }"
    subprocess.run(host(f'open("built", "wb").write(build("{source}", "-cl-std=CL2.0").binaries[0])'), cwd=tmp_path,
                   check=True)
    capture(trace, host('''
        count = cl.Program(context, [device], [open("built", "rb").read()]).build(["-cl-std=CL2.0"]).count
        for _ in range(2):
            count(queue, [1], None, buffer()).wait()
    '''), cwd=tmp_path, says=".json: it could not be captured: its program may have variables")


@on_devices("cl_intel_unified_shared_memory")
def test_what_is_set_through_an_extension_is_not_taken_for_an_earlier_buffer(trace, device):
    program = host('''
        from ctypes import CDLL, CFUNCTYPE, byref, c_int, c_void_p as P
        loader = CDLL("libOpenCL.so.1")
        find = loader.clGetExtensionFunctionAddressForPlatform
        find.restype = P
        def call(name, *arguments):
            return CFUNCTYPE(P, *[P] * len(arguments))(find(P(device.platform.int_ptr), name))(*arguments)
        twice, x = build(TWICE).twice, buffer()
        twice(queue, [64], None, x)
        memory = call(b"clHostMemAllocINTEL", context.int_ptr, 0, 256, 0, 0)
        call(b"clSetKernelArgMemPointerINTEL", twice.int_ptr, 0, memory)
        cl.enqueue_nd_range_kernel(queue, twice, [64], None).wait()
        assert loader.clSetKernelExecInfo(P(twice.int_ptr), 0x4200, P(4), byref(c_int(1))) == 0
        twice(queue, [64], None, x).wait()
    ''')
    chosen = os.environ | {"DEVICE": device}
    if subprocess.run(program, env=chosen).returncode != 0:
        pytest.skip("the driver lists the extension, and lacks its functions")
    capture(trace, program, env=chosen, says=["set through an extension", "it may follow pointers"])
    assert statuses(trace, "-d", device) == ["passed", "skipped", "skipped"]


def test_ffmpeg(trace):
    command = ("ffmpeg -v error -init_hw_device opencl=cl:,device_type=cpu -f lavfi -i testsrc=64x48 -frames:v 5 "
               "-vf format=rgba,hwupload,avgblur_opencl=2,hwdownload,format=rgba -f rawvideo -").split()
    assert capture(trace, command, says="6 jobs for 10 launches") == subprocess.check_output(command)
    clrun(trace, "--validate", says="6 passed, 0 failed")
    spoil(only(trace, "kernels/avgblur_horiz_*.cl"), "loc.x - rad", "loc.x - rad + 1")
    clrun(trace, code=1, says="3 passed, 3 failed")
