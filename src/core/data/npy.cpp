#include "core/data/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <span>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// A Python literal of a header: a word or string, or the items of a tuple, list or dict.
struct Literal {
  std::string_view word;
  std::vector<Literal> items;
};

Literal parse_literal(std::string_view& text, size_t depth = 0) {
  const auto skip = [&] { text.remove_prefix(std::min(text.find_first_not_of(" ,:\n"), text.size())); };
  skip();
  if (text.empty() || depth > limits::nesting) refuse("its header is damaged");
  Literal literal;
  if (std::string_view("([{").find(text[0]) != std::string_view::npos) {
    text.remove_prefix(1);
    for (skip(); text.find_first_of(")]}") != 0; skip()) literal.items.push_back(parse_literal(text, depth + 1));
    text.remove_prefix(1);
    return literal;
  }
  const size_t quote = text[0] == '\'' || text[0] == '"' ? 1 : 0;
  const size_t end = quote == 1 ? text.find(text[0], 1) : text.find_first_of(" ,:)]}", 1);
  if (end == std::string_view::npos) refuse("its header is damaged");
  literal.word = text.substr(quote, end - quote);
  text.remove_prefix(end + quote);
  return literal;
}

const Literal& entry(const Literal& dict, std::string_view key) {
  for (size_t i = 0; i + 1 < dict.items.size(); i += 2) {
    if (dict.items[i].word == key) return dict.items[i + 1];
  }
  refuse("its header has no '{}'", key);
}

size_t size_in(std::string_view word) {
  size_t size = 0;
  if (std::from_chars(word.data(), word.data() + word.size(), size).ec != std::errc{} || size > limits::buffer_bytes) {
    refuse("its header has '{}' for a size", word);
  }
  return size;
}

/// The scalars of one stored item.
struct Item {
  struct Part {
    Scalar scalar;
    size_t offset;
    bool big_endian;
    Strings names = {};  ///< Of the fields that it is in, from the outermost.
  };
  std::vector<Part> parts;
  size_t size = 0;
  size_t entries = 0;

  void add(const Literal& descr, bool is_field = false) {
    if (++entries > 4 * limits::values_per_element) refuse("its records are too large");
    if (!descr.word.empty()) return add_scalars(descr.word, is_field);
    for (const Literal& field : descr.items) {
      if (field.items.size() < 2) refuse("its header is damaged");
      Shape extents;
      if (field.items.size() > 2)
        std::ranges::transform(field.items[2].items, std::back_inserter(extents), size_in, &Literal::word);
      const size_t first = parts.size();
      for (size_t n = Layout(Type(Scalar::u8), extents).count(); n > 0; --n) add(field.items[1], true);
      // clrun itself saves a nested field flat, as "near[0].id".
      Strings names;
      // A field with a title is called (title, name).
      const Literal& called = field.items[0].items.empty() ? field.items[0] : field.items[0].items.back();
      for (const std::string_view name : split(called.word, '.'))
        names.push_back(lowercase(name.substr(0, name.find('['))));
      for (Part& part : std::span(parts).subspan(first))
        part.names.insert(part.names.begin(), names.begin(), names.end());
    }
  }

  void add_scalars(std::string_view code, bool is_field) {
    const char kind = code.size() > 2 ? code[1] : '?';
    // A record's texts and dates are passed over. A character of a U string takes four bytes.
    if (is_field && std::string_view("SUMm").find(kind) != std::string_view::npos) {
      size += size_in(code.substr(2)) * (kind == 'U' ? 4 : 1);
      return;
    }
    const size_t bytes = std::string_view("biufcV").find(kind) == std::string_view::npos ? 0 : size_in(code.substr(2));
    const size_t count = kind == 'c' ? 2 : 1;
    const std::optional<Scalar> scalar =
        kind == 'b' ? scalar_of('u', bytes) : scalar_of(kind == 'c' ? 'f' : kind, bytes / count);
    if (!scalar && kind != 'V') refuse("its type '{}' is none of OpenCL's", code);
    for (size_t i = 0; scalar && i < count; ++i) parts.push_back({*scalar, size + i * bytes / count, code[0] == '>'});
    size += bytes;
  }
};

using Parts = std::vector<Item::Part>;

/// Puts the parts of a record in the order of a type's values. Fields of the same name go together, and the others in
/// their order. If every field of a struct is found by name, the record may have more.
Parts in_order_of(const Type& type, const Parts& parts, size_t depth = 0) {
  Parts ordered;
  const auto add = [&](const Parts& more) { ordered.insert(ordered.end(), more.begin(), more.end()); };
  if (type.kind() == Type::Kind::array && parts.size() % type.length() == 0) {
    const auto each = static_cast<ptrdiff_t>(parts.size() / type.length());
    for (auto first = parts.begin(); first != parts.end(); first += each)
      add(in_order_of(type.element(), {first, first + each}, depth));
    return ordered;
  }
  std::map<std::string, Parts> named;
  for (const Field& field : type.fields()) named[lowercase(field.name)];
  if (named.empty() || named.size() < type.fields().size()) return parts;
  Parts others;
  for (const Item::Part& part : parts) {
    const auto field = depth < part.names.size() ? named.find(part.names[depth]) : named.end();
    (field != named.end() ? field->second : others).push_back(part);
  }
  size_t taken = 0;
  for (const Field& field : type.fields()) {
    const size_t count = field.type.leaves().size();
    Parts own = in_order_of(field.type, named[lowercase(field.name)], depth + 1);
    if (own.empty() && taken + count <= others.size())
      std::ranges::copy(std::span(others).subspan(std::exchange(taken, taken + count), count), std::back_inserter(own));
    if (own.size() != count) return parts;
    add(own);
  }
  return taken == 0 || taken == others.size() ? ordered : parts;
}

Type type_of(const Item& item, bool record, const std::optional<Type>& wanted) {
  if (item.parts.empty()) refuse("its items hold no numbers");
  if (!record) return Type::vector(item.parts[0].scalar, item.parts.size());
  if (!wanted || wanted->leaves().size() != item.parts.size()) {
    refuse("it holds records of {}; give the buffer a struct type with as many", counted(item.parts.size(), "value"));
  }
  std::vector<std::pair<std::string, Type>> fields;
  for (const Item::Part& part : item.parts) fields.emplace_back(std::to_string(fields.size()), Type(part.scalar));
  return Type::structure("record", fields);
}

/// Where the `index`-th item in row-major order stands in column-major order.
size_t column_major(size_t index, const Shape& shape) {
  size_t place = 0;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) place = place * shape[axis] + index % shape[axis];
  return place;
}

std::string code_of(Scalar scalar) {
  scalar = read_as(scalar);
  return fmt::format("'{}{}{}'", info(scalar).size == 1 ? '|' : '<', info(scalar).kind, info(scalar).size);
}

bool is_stored_as_it_is(const Type& type) {
  return type.is_numeric() && type.length() != 3 && type.scalar() != Scalar::bf16;
}

/// What a header says, and the bytes that follow it.
struct NpyFile {
  Item item;
  Layout layout;
  bool fortran;
  std::string_view data;
};

NpyFile open_npy(std::string_view bytes, const std::optional<Type>& wanted) {
  if (!bytes.starts_with(magic) || bytes.size() < 12) refuse("it is not a .npy file");
  const size_t length_size = bytes[6] == 1 ? 2 : 4;
  uint32_t header_size = 0;
  std::memcpy(&header_size, &bytes[8], length_size);
  bytes.remove_prefix(8 + length_size);
  if (header_size > std::min(bytes.size(), limits::job_bytes)) refuse("it ends inside its header");
  std::string_view header_text = bytes.substr(0, header_size);
  bytes.remove_prefix(header_size);

  const Literal header = parse_literal(header_text);
  Item item;
  const Literal& descr = entry(header, "descr");
  item.add(descr);
  if (wanted && descr.word.empty()) item.parts = in_order_of(*wanted, item.parts);
  // NumPy has no bfloat16, so its bits are saved as 16-bit integers or as two plain bytes.
  if (wanted && wanted->is_numeric() && wanted->scalar() == Scalar::bf16 && descr.word.size() == 3 &&
      contains({"V2", "u2", "i2"}, descr.word.substr(1)))
    item.parts = {{Scalar::bf16, 0, descr.word[0] == '>'}};
  Shape shape;
  for (const Literal& extent : entry(header, "shape").items) shape.push_back(size_in(extent.word));
  if (shape.empty()) shape = {1};
  const Layout layout(type_of(item, descr.word.empty(), wanted), shape);
  if (layout.count() > bytes.size() / item.size)
    refuse("it is cut short: {} does not fit in its {} of data", layout.text(), bytes_text(bytes.size()));
  return {item, layout, entry(header, "fortran_order").word == "True", bytes};
}

}  // namespace

Layout npy_layout(std::string_view bytes, const std::optional<Type>& wanted) { return open_npy(bytes, wanted).layout; }

std::optional<size_t> start_of_elements(std::string_view bytes, const Type& type) {
  const NpyFile file = open_npy(bytes, type);
  const auto is_leaf = [](const Item::Part& part, const Leaf& leaf) {
    return part.scalar == leaf.scalar && part.offset == leaf.offset && !part.big_endian;
  };
  const auto are_elements_of = [&](const Type& element) {
    return file.item.size == element.size() && std::ranges::equal(file.item.parts, element.leaves(), is_leaf);
  };
  const bool are_lanes = type.is_numeric() && type.length() != 3 && are_elements_of(Type(type.scalar()));
  if (file.fortran || !(are_lanes || are_elements_of(type))) return std::nullopt;
  return bytes.size() - file.data.size();
}

Array parse_npy(std::string_view bytes, const std::optional<Type>& wanted) {
  const auto [item, layout, fortran, data] = open_npy(bytes, wanted);
  Array array(layout);
  if (!fortran && layout.type().is_numeric() && item.size == layout.type().size() && !item.parts[0].big_endian) {
    std::memcpy(array.data(), data.data(), layout.bytes());
    return array;
  }
  for (size_t index = 0; index < layout.count(); ++index) {
    const char* from = data.data() + (fortran ? column_major(index, layout.shape()) : index) * item.size;
    for (size_t i = 0; i < item.parts.size(); ++i) {
      const Item::Part& part = item.parts[i];
      std::byte* to = array.data() + index * layout.type().size() + layout.type().leaves()[i].offset;
      std::memcpy(to, from + part.offset, info(part.scalar).size);
      if (part.big_endian) std::reverse(to, to + info(part.scalar).size);
    }
  }
  return array;
}

std::string npy_header(const Layout& layout) {
  const Type& type = layout.type();
  Shape shape = layout.shape();
  if (type.kind() == Type::Kind::vector) shape.push_back(type.length());
  const auto field = [](const Leaf& leaf) {
    return fmt::format("('{}', {})", leaf.path.substr(1), code_of(leaf.scalar));
  };
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}",
                  type.is_numeric() ? code_of(type.scalar()) : "[" + join(type.leaves(), ", ", field) + "]",
                  join(shape, ", ", [](size_t extent) { return std::to_string(extent); }));

  const size_t length_size = header.size() < 65000 ? 2 : 4;
  header.append(63 - (8 + length_size + header.size()) % 64, ' ').push_back('\n');
  std::string file = std::string(magic) + static_cast<char>(length_size / 2) + '\0';
  for (size_t i = 0; i < length_size; ++i) file.push_back(static_cast<char>(header.size() >> (8 * i)));
  return file + header;
}

std::string format_npy(const Layout& layout, const std::byte* data) {
  const Type& type = layout.type();
  std::string file = npy_header(layout);

  const auto* bytes = reinterpret_cast<const char*>(data);
  if (is_stored_as_it_is(type)) return file.append(bytes, layout.bytes());
  for (size_t index = 0; index < layout.count(); ++index) {
    for (const Leaf& leaf : type.leaves()) {
      // A bfloat16 is the high half of a float.
      file.append(info(read_as(leaf.scalar)).size - info(leaf.scalar).size, '\0');
      file.append(bytes + index * type.size() + leaf.offset, info(leaf.scalar).size);
    }
  }
  return file;
}

void write_npy(const Layout& layout, const std::byte* data, const std::function<void(FileParts)>& write) {
  if (!is_stored_as_it_is(layout.type())) return write({format_npy(layout, data)});
  write({npy_header(layout), {reinterpret_cast<const char*>(data), layout.bytes()}});
}

}  // namespace clrun
