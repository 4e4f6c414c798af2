"""Types, files and images, against NumPy and Pillow."""

import resource

import numpy as np
import pytest
from conftest import UNSANITIZED, clrun, copy_job
from PIL import Image

pytestmark = UNSANITIZED


def holding(buffers, expect):
    """A job whose further buffers stay on the host."""
    checks = expect if isinstance(expect, list) else [expect]
    return copy_job(buffers=copy_job()["buffers"] | buffers, expect=[*checks, "y[i] = x[i]"])


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "<f2", ">i2", "|u1", "<u8", "|b1"])
@pytest.mark.parametrize("order", "CF")
def test_numpys_files_come_in_and_go_out(save, dtype, order):
    array = np.asarray(np.arange(24).reshape(2, 3, 4) % (2 if dtype == "|b1" else 99), dtype=dtype, order=order)
    job = save(holding({"a": {"file": "in.npy", "save": "out.npy"}}, "a[1, 2, 1] = " + str(int(array[1, 2, 1]))))
    np.save(job.parent / "in.npy", array)
    clrun(job)
    assert np.array_equal(np.load(job.parent / "out.npy"), array)


def test_records_and_lanes(save):
    buffers = {"r": {"type": "R", "file": "r.npy", "save": "out.npy"}, "v": {"type": "float3", "file": "v.npy"}}
    job = save(holding(buffers, ["r[1].p.y = 4", "v[1].z = 5"]) | {"structs": {"R": {"tag": "char", "p": "float2"}}})
    np.save(job.parent / "r.npy", np.array([(7, (1, 2)), (8, (3, 4))], dtype=[("tag", "i1"), ("p", "f8", 2)]))
    np.save(job.parent / "v.npy", np.arange(6.0).reshape(2, 3))
    clrun(job)
    assert np.load(job.parent / "out.npy").tolist() == [(7, 1, 2), (8, 3, 4)]
    np.save(job.parent / "v.npy", np.arange(8.0).reshape(2, 4))
    clrun(job, code=2, says=["v.npy", "does not divide into elements of float3"])


def test_records_bind_by_name(save):
    structs = {"In": {"u": "int", "v": "int"}, "R": {"a": "float", "pairs": "In[2]", "other": "int"}}
    job = save(holding({"r": {"type": "R", "file": "r.npy", "save": "out.npy"}},
                       ["r[i].a = 1", "r[0].pairs[1].u = 5", "r[i].other = 9"]) | {"structs": structs})
    pairs = ("pairs", [("v", "i4"), ("u", "i4")], 2)
    for last in [[("renamed", "i2")], [("other", "i2"), ("unused", "f4")]]:
        records = np.zeros(1, dtype=[pairs, *last, ("A", "f8")])
        records["pairs"], records[last[0][0]], records["A"] = [(2, 3), (4, 5)], 9, 1
        np.save(job.parent / "r.npy", records)
        clrun(job)
    (job.parent / "out.npy").rename(job.parent / "r.npy")
    clrun(job)


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_archives(save, write):
    def job(name):
        return save(holding({"a": {"file": name, "save": "out.npz"}}, "a[r, c] = 1000 * r + c"))

    folder = job("").parent
    write(folder / "in.npz", first=np.zeros(3), second=np.arange(3000).reshape(3, 1000))
    clrun(job("in.npz:second"))
    assert np.load(folder / "out.npz")["arr_0"].shape == (3, 1000)
    clrun(job("in.npz"), code=2, says="holds the arrays first, second")
    clrun(job("in.npz:secnod"), code=2, says="did you mean 'second'")


def test_bfloat16_comes_as_bits_or_values_and_goes_as_floats(save):
    job = save(holding({"a": {"type": "bfloat16", "file": "in.npy", "save": "out.npy"}}, "a[i] = 1.5"))
    bits = np.array([0x3FC0], "u2")
    for array in (bits, bits.view("V2"), np.array([1.501])):
        np.save(job.parent / "in.npy", array)
        clrun(job)
    assert np.load(job.parent / "out.npy").tolist() == [1.5]


@pytest.mark.parametrize("element, warns", [("float", True), ("uchar", False)])
def test_a_known_format_under_another_ending(save, element, warns):
    job = save(holding({"a": {"type": element, "file": "in.dat"}}, "y[i] = x[i]"))
    with open(job.parent / "in.dat", "wb") as file:
        np.save(file, np.zeros(4))
    assert ("starts like a NumPy file" in clrun(job)) == warns


def test_palette_and_1_bit_pngs(save):
    job = save(holding({"p": {"file": "p.png"}, "b": {"file": "b.png"}}, ["p[i] = uchar3(9, 8, 7)", "b[i] = 255"]))
    palette = Image.new("P", (2, 2), 1)
    palette.putpalette([0, 0, 0, 9, 8, 7])
    palette.save(job.parent / "p.png")
    Image.new("1", (2, 2), 1).save(job.parent / "b.png")
    clrun(job)


@pytest.mark.parametrize("mode", ["RGBA", "RGB", "L", "P"])
def test_a_png_goes_through_an_image(save, mode):
    image = {"order": "RGBA", "format": "unorm_int8"}
    job = save({
        "code": "__kernel void k(read_only image2d_t a, write_only image2d_t b) { int2 p = (int2)(get_global_id(0), "
                "get_global_id(1)); write_imagef(b, p, 1 - read_imagef(a, p)); }",
        "buffers": {"a": {"file": "in.png", "image": image},
                    "b": {"shape": ["len(a, 0)", "len(a, 1)"], "image": image}},
        "global": ["len(a, 1)", "len(a, 0)"], "expect": "b[r, c] = 1 - a[r, c]"})
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 31, 4), dtype="u1")).convert(mode)
    picture.save(job.parent / "in.png")
    clrun(job, "--save", f"b={job.parent}/out.png")
    assert np.array_equal(Image.open(job.parent / "out.png"), 255 - np.array(picture.convert("RGBA")))


@pytest.mark.parametrize("rank, order, pixel, type_, call", [
    (1, "RGBA", "half_float", "float4", "f"), (2, "BGRA", "unorm_int8", "float4", "f"), (2, "R", "float", "float", "f"),
    (3, "RGBA", "signed_int16", "int4", "i"), (2, "RGBA", "unsigned_int8", "uint4", "ui"),
])
def test_images_hold_what_expressions_see(save, rank, order, pixel, type_, call):
    shape = [3, 4, 5][-rank:]
    at = ["(int)i", "(int2)(i % 5, i / 5)", "(int4)(i % 5, i / 5 % 4, i / 20, 0)"][rank - 1]
    clrun(save({
        "code": f"__kernel void k(read_only image{rank}d_t a, __global {type_}* y) {{ int i = get_global_id(0); "
                f"y[i] = read_image{call}(a, {at}){'.x' if order == 'R' else ''}; }}",
        "buffers": {"a": {"type": type_, "shape": shape, "random": True, "image": {"order": order, "format": pixel}},
                    "y": {"type": type_, "shape": shape}},
        "global": "len(y)", "expect": "y[i] = a[i]"}))


def test_a_struct_must_match_the_kernels(save):
    def job(fields):
        return save({"code": "typedef struct { int n; float w[2]; } S; __kernel void k(__global S* s) { s->n = 1; }",
                     "structs": {"S": fields}, "buffers": {"s": {"type": "S", "shape": 1, "fill": 0}},
                     "global": 1, "expect": "s[i].n = 1"})
    clrun(job({"n": "int", "w": "float[2]"}), "--validate")
    clrun(job({"n": "float", "w": "float[2]"}), code=2, says="S.n is float in the job")
    clrun(job({"n": "int"}), code=2, says="is a field missing")
    clrun(job({"n": "int", "v": "float[2]"}), code=2, says="no member named 'v'")


def test_a_full_disk_leaves_no_half_file(save):
    job = save(copy_job(params={"n": 1 << 20}))
    earlier = job.parent / "y.csv"
    clrun(job, "--set", "n=2", "--save", f"y={earlier}")
    clrun(job)
    text = earlier.read_text()
    clrun(job, "--save", f"y={earlier}", code=4, says="cannot write",
          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert sorted(path.name for path in job.parent.iterdir()) == ["job.json", "y.csv"]
    assert earlier.read_text() == text


@pytest.mark.parametrize("type_, code", [("float", 0), ("int", 2)])
def test_a_typedef_of_an_array_is_resolved(save, type_, code):
    clrun(save({"code": "typedef float tile[1][2]; __kernel void k(__global tile* y) { y[0][0][0] = y[0][0][1] = 1; }",
                "buffers": {"y": {"type": type_, "shape": 2}}, "global": 1, "expect": "y[i] = 1"}), code=code)


def test_what_numpy_scipy_and_pillow_add_to_their_files(save):
    folder = save("%%MatrixMarket matrix array unsigned-integer general\n2 1\n3\n4000000000\n", "u.mtx").parent
    Image.fromarray(np.uint8([[0, 1, 2], [3, 4, 5]])).save(folder / "t.png", transparency=0)
    np.save(folder / "titles.npy", np.array([(10, 1)], [(("second", "q"), "f4"), (("first", "p"), "f4")]))
    np.save(folder / "named.npy", np.array([(1, "abc", 0, 10)],
                                           [("p", "f4"), ("s", "U4"), ("t", "M8[s]"), ("q", "f4")]))
    buffers = {"u": {"file": "u.mtx"}, "t": {"type": "uchar", "file": "t.png"},
               "a": {"type": "S", "file": "titles.npy"}, "b": {"type": "S", "file": "named.npy"}}
    checks = ["sum(u) = 4000000003", "len(t) == 6 && t[1] == 1", "a[0].p == 1 && a[0].q == 10 && b[0].q == 10"]
    clrun(save(holding(buffers, checks) | {"structs": {"S": {"p": "float", "q": "float"}}}))
