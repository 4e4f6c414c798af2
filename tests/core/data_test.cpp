#include <cmath>

#include "core/base/files.hpp"
#include "core/data/formats.hpp"
#include "core/data/pixels.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// "float[2, 2]: 1 2 3 4", or the refusal.
std::string read_back(const std::string& name, std::string_view bytes, const std::string& type = "float",
                      const std::optional<Shape>& shape = {}, const std::string& part = "") {
  const TemporaryFolder folder;
  try {
    const std::string path = folder.write(name, bytes);
    const Array array = read_data({path, part}, Type::named(type), shape);
    if (!shape) CHECK(read_layout({path, part}, Type::named(type)).text() == array.layout.text());
    std::string text = array.layout.text() + ":";
    for (size_t i = 0; i < array.layout.values(); ++i) text += " " + array.read(i).text();
    return text;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("every half survives a round trip, and ties round to even") {
  size_t changed = 0;
  for (uint32_t bits = 0; bits < 0x10000; ++bits) {
    const double value = half_value(static_cast<uint16_t>(bits));
    changed += !std::isnan(value) && half_bits(value) != bits ? 1U : 0U;
  }
  CHECK(changed == 0);
  CHECK(round_to(2049, Scalar::f16) == 2048);
  CHECK(round_to(2051, Scalar::f16) == 2052);
  CHECK(round_to(65519, Scalar::f16) == 65504);
  CHECK(std::isinf(round_to(65520, Scalar::f16)));
  CHECK(round_to(0x1p-25, Scalar::f16) == 0);
}

TEST_CASE("structs are laid out as in OpenCL C") {
  const Type body = Type::structure(
      "Body",
      {{"tag", Type(Scalar::i8)}, {"pos", *Type::named("float3")}, {"near", Type::array(Type(Scalar::i16), 3)}});
  CHECK(body.size() == 48);
  CHECK(body.fields()[1].offset == 16);
  CHECK(body.leaves().back().offset == 36);
  CHECK(body.leaves().back().path == ".near[2]");
  CHECK_FALSE(Type::named("float5"));
  CHECK_SAYS(error_of([] { Layout(Type(Scalar::f32), {size_t{1} << 40, size_t{1} << 40}); }), "limit");
}

TEST_CASE("a table reads the same however a spreadsheet saves it") {
  for (const char* text :
       {"1.5,2\n3,-4\n", "\uFEFF1.5,2\r\n3,-4", "1.5;2\n3;-4\n;\n", "1,5;2\n3;-4", "1.5\t2\r3\t-4\r",
        " 1.5  2\n\n 3 -4\n", "Results of run 7\n\nx,y\n1.5,2\n,\n3,-4\n", "\"x\",\"y\"\n\"1,5\",\"2\"\n\"3\",\"-4\"\n",
        "sep=;\n1.5;+2;\n3;-4E0;\n", "# note\n1.5, 2\n3, -4\n", "1.5|2\n3|-4"}) {
    CAPTURE(text);
    CHECK(read_back("x.CSV", text) == "float[2, 2]: 1.5 2 3 -4");
  }
  CHECK(read_back("x.txt", "18446744073709551615\n0x10\n", "ulong") == "ulong[2]: 18446744073709551615 16");
  CHECK(read_back("x.csv", "1,2\n3,4\n", "float2") == "float2[2]: 1 2 3 4");
}

TEST_CASE("a table that is unclear or does not fit says where and how") {
  CHECK_SAYS(read_back("x.csv", "1,2\n3\n4,5"), "line 2 has 1 value");
  CHECK_SAYS(read_back("x.csv", "1,,2\n3,4,5"), "line 1, column 2: the cell is empty");
  CHECK_SAYS(read_back("x.csv", "1,2\n3,x"), "line 2, column 2: 'x' is not a number");
  CHECK_SAYS(read_back("x.csv", "1x,2\n3,4"), "line 1, column 1");
  CHECK_SAYS(read_back("x.csv", "#N/A\n3"), "'#N/A' is not a number");
  CHECK_SAYS(read_back("x.csv", "1,234;2\n3;4"), "decimals or thousands");
  CHECK_SAYS(read_back("x.csv", "1,300", "uchar"), "300 does not fit in uchar");
  CHECK_SAYS(read_back("x.csv", "1,2,3", "float", Shape{4}), "(3 values), but the buffer is float[4]");
  CHECK_SAYS(read_back("x.csv", "1,2,3\n4,5,6", "float", Shape{3, 2}), "another shape");
  CHECK_SAYS(read_back("x.bin", "12345"), "5 bytes, which is no multiple");
  CHECK_SAYS(read_back("x.npy", "12345"), "not a .npy file");
  CHECK_SAYS(read_back("x.png", "12345678"), "not a readable PNG");
  CHECK_SAYS(read_back("x.csv", std::string("1\0,\0", 4)), "UTF-16");
}

TEST_CASE("a bad first value is no header") {
  for (const char* first : {"NA", "n/a", "NULL", "$5", "\"\"", "\u22121.5", "#DIV/0!", "#NAME?"}) {
    CAPTURE(first);
    CHECK_SAYS(read_back("x.csv", fmt::format("{}\n1\n2\n", first)), "line 1, column 1");
    CHECK_SAYS(read_back("x.csv", fmt::format("x\n{}\n1\n2\n", first)), "line 2, column 1");
    CHECK_SAYS(read_back("x.csv", fmt::format("x,y\n{},0\n1,2\n", first)), "line 2, column 1");
  }
  CHECK(read_back("x.csv", "# Do not edit!\n#Really?\n\"\",Na\n1,2\n") == "float[2]: 1 2");
}

TEST_CASE("Matrix Market files are read whole or as sparse rows") {
  const auto read = [](const std::string& form, const std::string& rest, const std::string& part = "") {
    return read_back("m.mtx", "%%MatrixMarket matrix " + form + "\r\n% note\r\n\r\n" + rest, "", {}, part);
  };
  const std::string unsorted = "3 2 4\n3 2 1.5D0\n1 2 0\n3 1 +4\n3 2 1\n";
  CHECK(read("coordinate real general", unsorted) == "float[3, 2]: 0 0 0 0 4 2.5");
  CHECK(read("coordinate real general", unsorted, "row_starts") == "int[4]: 0 1 1 3");
  CHECK(read("coordinate real general", unsorted, "columns") == "int[3]: 1 0 1");
  CHECK(read("coordinate real general", unsorted, "values") == "float[3]: 0 4 2.5");
  CHECK(read("Coordinate Pattern Symmetric", "2 2 2\n2 1\n2 2") == "float[2, 2]: 0 1 1 1");
  CHECK(read("coordinate integer skew-symmetric", "2 2 1\n2 1 7") == "int[2, 2]: 0 -7 7 0");
  CHECK(read("array real general", "2 3\n1\n2\n3\n4\n5\n0") == "float[2, 3]: 1 3 5 2 4 0");
  CHECK(read("array real general", "2 3\n1\n2\n3\n4\n5\n0", "columns") == "int[5]: 0 1 2 0 1");
  CHECK(read("array integer symmetric", "3 3\n1\n2\n3\n4\n5\n6") == "int[3, 3]: 1 2 3 2 4 5 3 5 6");
  CHECK(read("array real skew-symmetric", "3 3\n1\n2\n3") == "float[3, 3]: 0 -1 -2 1 0 -3 2 3 0");

  CHECK_SAYS(read("coordinate complex general", "1 1 0"), "line 1: clrun does not read a matrix that is 'complex'");
  CHECK_SAYS(read("coordinate real general", "2 2 1\n0 1 5"), "line 5: a row runs from 1 to 2");
  CHECK_SAYS(read("coordinate real general", "2 2 2\n1 1 5"), "ends after 1 of its 2 entries");
  CHECK_SAYS(read("coordinate real general", "2 2 1\n1 1 5\n2 2 5"), "line 6: there are more");
  CHECK_SAYS(read("coordinate pattern general", "2 2 1\n1 1 5"), "'5' follows the entry");
  CHECK_SAYS(read("coordinate real symmetric", "2 2 2\n2 1 5\n1 2 5"), "entries in both");
}

TEST_CASE("a damaged archive is refused") {
  const TemporaryFolder folder;
  const Array array(Layout(Type(Scalar::f32), {2}));
  write_data({folder.path + "/x.npz"}, array.layout, array.data());
  const std::string whole = read_file(folder.path + "/x.npz", 1000);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = '\xFF';
    for (const std::string& bytes : {changed, whole.substr(0, at)}) {
      const std::string read = read_back("x.npz", bytes);
      CHECK((read == "float[2]: 0 0" || read.find("x.npz: ") != std::string::npos));
    }
  }
}

TEST_CASE("bfloat16 rounds once, to even") {
  CHECK(round_to(257, Scalar::bf16) == 256);
  CHECK(round_to(257 + 0x1p-30, Scalar::bf16) == 258);
  CHECK(round_to(259, Scalar::bf16) == 260);
  CHECK(round_to(0x1.8p-133, Scalar::bf16) == 0x1p-132);
  CHECK(std::isinf(round_to(0x1.FFp127, Scalar::bf16)));
}

TEST_CASE("what is saved reads back the same") {
  const TemporaryFolder folder;
  for (const char* type : {"uchar", "uchar3", "ushort4", "uchar2"}) {
    const Array array(Layout(*Type::named(type), {3, 5}));
    for (size_t i = 0; i < array.layout.values(); ++i) array.write(i, static_cast<Cell>(i * 1031));
    for (const char* name : {"/x.npy", "/x.npz", "/x.mtx", "/x.csv", "/x.txt", "/x.png", "/x.raw"}) {
      CAPTURE(type, name);
      write_data({folder.path + name}, array.layout, array.data());
      const Array back = read_data({folder.path + name}, array.layout.type(), array.layout.shape());
      CHECK(std::equal(array.data(), array.data() + array.layout.bytes(), back.data()));
    }
  }
}

TEST_CASE("pixels are quantised and swizzled as a device does it") {
  const Layout layout(*Type::named("float4"), {1});
  const Array values(layout);
  for (size_t lane = 0; lane < 4; ++lane) values.write(lane, cell_of(std::array{0.2, 2.0, -1.0, 0.5}[lane]));
  const std::span<const ChannelOrder> orders = channel_orders();
  const std::span<const ChannelFormat> formats = channel_formats();
  std::array<std::byte, 4> pixel{};
  PixelFormat{find_named(orders, "BGRA"), find_named(formats, "unorm_int8")}.encode(layout, values.data(),
                                                                                    pixel.data());
  CHECK(std::bit_cast<uint32_t>(pixel) == 0x80'33'FF'00);
  const PixelFormat packed{find_named(orders, "RGB"), find_named(formats, "unorm_short_565")};
  packed.encode(layout, values.data(), pixel.data());
  CHECK((std::bit_cast<uint32_t>(pixel) & 0xFFFFU) == (6U << 11U | 63U << 5U));
  CHECK(packed.decode(layout, pixel.data()).read(3).as_real() == 1);
}

}  // namespace clrun::test
