#include <cmath>

#include "data/formats.hpp"
#include "data/pixels.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// "float[2, 2]: 1 2 3 4", or the refusal.
std::string read_back(const std::string& name, std::string_view bytes, const std::string& type = "float",
                      const std::optional<Shape>& shape = {}) {
  const TemporaryFolder folder;
  try {
    const std::string path = folder.write(name, bytes);
    const Array array = read_data(path, Type::named(type), shape);
    if (!shape) CHECK(read_layout(path, Type::named(type)).text() == array.layout.text());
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

TEST_CASE("what is saved reads back the same") {
  const TemporaryFolder folder;
  for (const char* type : {"uchar", "uchar3", "ushort4", "uchar2"}) {
    const Array array(Layout(*Type::named(type), {3, 5}));
    for (size_t i = 0; i < array.layout.values(); ++i) array.write(i, static_cast<Cell>(i * 1031));
    for (const char* name : {"/x.npy", "/x.csv", "/x.txt", "/x.png", "/x.raw"}) {
      CAPTURE(type, name);
      write_data(folder.path + name, array.layout, array.data());
      const Array back = read_data(folder.path + name, array.layout.type(), array.layout.shape());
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
