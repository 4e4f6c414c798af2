"""The driver's preprocessor reads the program, and one build serves a run."""

import json
import tempfile
from pathlib import Path

import pytest
from conftest import clrun, copy_job


def put_job(value, *lines, **members):
    """A job whose kernel stores one expression, which should be `value`."""
    return {"code": [*lines, "kernel void k(global int* y) { y[0] = VALUE; }"], "global": 1,
            "buffers": {"y": {"type": "int", "shape": 1}}, "expect": f"y[i] = {value}"} | members


def builds(*words, **more):
    """How many texts PoCL is given."""
    with tempfile.TemporaryDirectory() as folder:
        clrun(*words, env={"POCL_CACHE_DIR": folder, "POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES": "1"}, **more)
        return sum("#line 1 \"clrun" in text.read_text() for text in Path(folder).glob("tempfile*.cl"))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLRUN_CACHE_DIR", str(tmp_path / "cache"))


def test_the_preprocessor_is_a_real_one(save):
    save("#ifndef AGAIN\n#define AGAIN\n1 +\n#include __FILE__\n#else\n10\n#endif", "my headers/twice.h")
    save("\ufeff#pragma once\r\nenum { once = 100 };\r\n", "my headers/once.h")
    save("#define FIRST 1000", "first.h")
    save("#define SECOND 20000", "second.h")
    save("\nenum { third = __LINE__ * 100000 };", "a.cl")
    for layer in range(20):
        includes = "".join(f'#include "h{earlier}.h"\n' for earlier in range(layer))
        save(f"#ifndef H{layer}\n#define H{layer}\n{includes}#endif", f"layers/h{layer}.h")
    clrun(save(put_job(
        1221111, "enum { fourth = __LINE__ * 1000000 };", "#include \\", "  <once.h>", '#include "layers/h19.h"',
        "#include WHICH", "#undef WHICH", '#define WHICH "second.h"', "#include WHICH",
        '#define ONCE "once.h"', "#include ONCE", '#if __has_include("twice.h") && !__has_include("no.h")',
        "enum { twice =", '#include "twice.h"', "};", "#endif",
        "#define VALUE twice + once + FIRST + SECOND + third + fourth",
        source="a.cl", include="my headers", defines={"WHICH": '"first.h"'})))


def test_what_no_driver_could_read_as_it_is(save):
    save('const char* text = R"cl(\n#include "sub\\two.h"\n#define ONE 1\n)cl";', 'a "b"/raw.h')
    save("#include <three.h>\n#define TWO 20", 'a "b"/sub/two.h')
    save("#define THREE 300", 'a "b"/sub/three.h')
    save('#include "raw.h"', 'a "b"/plain.h')
    save('#if 1\n#include "plain.h"', 'a "b"/opens.cl')
    clrun(save(put_job(321, "#endif", "#define VALUE ONE + TWO + THREE", source='a "b"/opens.cl')))


@pytest.mark.parametrize("line", ['#include "gain.h"', '#define H "gain.h"\n#include H'])
def test_the_working_folder_has_no_say(save, line):
    save("#define VALUE 1", "right/gain.h")
    save(line, "middle/outer.h")
    decoy = save("#define VALUE 2", "elsewhere/gain.h")
    clrun(save(put_job(1, '#include "middle/outer.h"', include="right")), cwd=decoy.parent)


def test_errors_are_placed_in_the_users_files(save):
    save("\nint a = first;", "my headers/a.h")
    save('R"(\n\nint b = second;)"', "b.h")
    save('#include "a.h"\ntypedef sampler_t S; int c = third;\n#include "b.h"', "k.cl")
    job = save(put_job(1, "int d = fourth;", source="k.cl", include="my headers"))
    output = clrun(job, code=3, says=["my headers/a.h:2:9: error", "b.h:3:9: error", "k.cl:2:30: error",
                                      "job.json:3:12: error", "    int b = second;"])
    assert "/proc" not in output and "clrun-" not in output
    clrun(save(put_job(1, '#include "gone.h"')), code=3, says=["job.json:3:", "'gone.h' file not found; add its"])


def test_a_computed_include_is_cached_until_its_header_changes(save):
    header = save("#define VALUE 1", "v/inc_a.h")
    job = save(put_job(1, "#define S(x) #x", "#define M2S(x) S(x)", "#include M2S(FOLDER/inc_a.h)",
                       options="-D FOLDER=v"))
    assert [builds(job) for _ in range(3)] == [1, 1, 0]
    header.write_text("#define VALUE 2")
    clrun(job, code=1)


def test_a_header_that_appears_is_noticed(save):
    job = save(put_job(1, '#if __has_include("new.h")', "#define VALUE 2", "#else", "#define VALUE 1", "#endif"))
    clrun(job)
    save("", "new.h")
    clrun(job, code=1)


TYPES = ["typedef float real; typedef int4 quad; typedef enum { on = 1 } Mode; typedef read_only image2d_t Picture;",
         "typedef sampler_t How; typedef struct { const half scale; char level[2]; } Block;",
         "struct Body { float3 place; bool alive; Block blocks[2]; }; typedef struct { char level[2]; } One;",
         "kernel void k(global const Block* b, global const struct Body* bodies, One one, quad q, Mode mode,",
         "              Picture picture, How how, local real* scratch, global real* y) {",
         "  y[0] = b->level[1] + bodies->place.y + one.level[0] + q.w + mode + read_imagef(picture, how, (int2)0).x; }"]


def typed_job(**members):
    return {"code": TYPES, "global": 1, "expect": "y[i] = 21",
            "structs": {"Block": {"scale": "half", "level": "char[2]"}, "One": {"level": "char[2]"},
                        "Body": {"place": "float3", "alive": "uchar", "blocks": "Block[2]"}},
            "buffers": {"b": {"type": "Block", "shape": 1, "expr": 1},
                        "bodies": {"type": "Body", "shape": 1, "expr": 2},
                        "picture": {"shape": [1, 1], "image": {"order": "RGBA", "format": "float"}, "fill": 6},
                        "y": {"type": "float", "shape": 1}},
            "args": {"one": {"value": {"level": 3}}, "q": 4, "mode": 5, "how": {"sampler": {}},
                     "scratch": {"local": 4}}} | members


def test_one_build_serves_all_types_and_a_failure(save):
    clrun(save(typed_job()))
    assert builds(save(typed_job(expect={"that": "y[i] = 0", "ulp": 0})), "--no-cache", code=1) == 1


def test_structs_under_other_names_share_a_second_build(save):
    renamed = json.dumps(typed_job(code="CODE")).replace("Block", "Part").replace("Body", "Thing")
    job = json.loads(renamed) | {"code": TYPES}
    assert builds(save(job), "--no-cache") == 2


@pytest.mark.parametrize("field, says", [({"scale": "short"}, "Block.scale is short in the job, but half"),
                                         ({"size": "half"}, "no member named 'size'")])
def test_a_struct_that_differs_is_refused(save, field, says):
    job = typed_job()
    job["structs"]["Block"] = field | {"level": "char[2]"}
    clrun(save(job), code=2, says=says)


def test_a_wrong_guess_at_a_type_does_no_harm(save):
    lines = ["#ifdef NEVER", "typedef int T;", "kernel void k(global T* y) {}", "#endif", "#define VALUE 1"]
    clrun(save(put_job(1, *lines)))
    output = clrun(save(put_job(1, *lines, "void open() {")), code=3)
    assert "clrun_" not in output and "CLRUN" not in output


def test_a_failed_build_is_not_repeated(save):
    job = put_job(1, params={"n": 1}, sweep={"n": [1, 2, 3]})
    assert builds(save(job), code=3) == 1


def test_a_macro_may_stand_for_a_built_in_type(save):
    clrun(save(copy_job(code=["#define double float", "typedef double real;",
                              "kernel void k(global real* x, global real* y) { y[0] = x[0]; }",
                              "#define real int"], params={"n": 1})))


@pytest.mark.parametrize("shape, first", [([1, 1], ""), ([1, 1, 1], "#define DEEP")])
def test_typedefs_of_images_change_nothing_else(save, shape, first):
    code = [first, "typedef sampler_t S;", "#ifdef DEEP", "typedef read_only image3d_t I; typedef int4 At;", "#else",
            "typedef read_only image2d_t I; typedef int2 At;", "#endif", "#define HOW S s",
            "kernel void k(I m, HOW, global int* y) {",
            "  int I = __LINE__, S = 100; y[0] = I + S * read_imagef(m, s, (At)9).x; }"]
    job = put_job(310, code=code, args={"s": {"sampler": {"address": "clamp_to_edge"}}})
    job["buffers"]["m"] = {"shape": shape, "image": {"order": "RGBA", "format": "float"}, "fill": 3}
    clrun(save(job))


def test_include_next(save):
    save("#ifndef VALUE\n#define VALUE 1\n#include_next <c.h>\n#endif", "first/c.h")
    save("#undef VALUE\n#define VALUE 2", "second/c.h")
    clrun(save(put_job(2, "#include <c.h>", include=["first", "second"])))


def test_names_that_pocl_changes(save):
    code = "kernel void dot(global const float* min, global float* y, uint length) { y[0] = min[length]; }"
    job = copy_job(code=code, kernel="dot", params={"n": 1, "length": 0})
    clrun(save(job | {"args": {"min": "x"}}))
    clrun(save(job | {"args": {"_cl_min": "x"}, "params": {"n": 1, "_cl_length": 0}, "kernel": "_cl_dot"}))


def test_a_backslash_that_json_reads_as_an_escape_is_named(save):
    clrun(save(copy_job(code=None, source="sub\test.cl")), code=2, says="this path has an escape of JSON")
