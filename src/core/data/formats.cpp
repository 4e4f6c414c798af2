#include "core/data/formats.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/cache.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/data/csv.hpp"
#include "core/data/matrix_market.hpp"
#include "core/data/npy.hpp"
#include "core/data/npz.hpp"
#include "core/data/png.hpp"

namespace clrun {
namespace {

bool is_text(const std::string& ending) { return ending == ".csv" || ending == ".tsv" || ending == ".txt"; }

bool is_raw(const std::string& ending) {
  return !is_text(ending) && !contains({".npy", ".npz", ".png", ".mtx"}, ending);
}

struct KnownFormat {
  std::string_view signature;
  std::string_view name;
  std::string_view ending;  ///< Empty if clrun does not read it.
};

/// The format whose files start as `bytes` do, or null.
const KnownFormat* format_of(std::string_view bytes) {
  static constexpr std::array<KnownFormat, 13> formats{{{"\x93NUMPY", "a NumPy file", ".npy"},
                                                        {"PK\3\4", "a ZIP archive, as NumPy's are", ".npz"},
                                                        {"\x89PNG\r\n", "a PNG picture", ".png"},
                                                        {"%%MatrixMarket", "a Matrix Market file", ".mtx"},
                                                        {"\x89HDF\r\n", "an HDF5 file", ""},
                                                        {"MATLAB ", "a MATLAB file", ""},
                                                        {"GGUF", "a GGUF file", ""},
                                                        {"RIFF", "a RIFF file, such as WAV", ""},
                                                        {{"II*\0", 4}, "a TIFF picture", ""},
                                                        {"\xFF\xD8\xFF", "a JPEG picture", ""},
                                                        {"%PDF-", "a PDF file", ""},
                                                        {"\177ELF", "a program", ""},
                                                        {"\x1F\x8B\x08", "a gzip file", ""}}};
  const auto* found =
      std::ranges::find_if(formats, [&](const KnownFormat& format) { return bytes.starts_with(format.signature); });
  return found == formats.end() ? nullptr : found;
}

/// "it starts like ..." if raw bytes seem to be a file of some format.
std::optional<std::string> signature_in(std::string_view bytes, const Type& type) {
  const KnownFormat* format = format_of(bytes);
  if (format == nullptr || (type.is_numeric() && info(type.scalar()).size == 1)) return std::nullopt;
  return fmt::format(
      "it starts like {}, but is read as raw {} values; {}", format->name, type.name(),
      format->ending.empty() ? "convert it to .npy" : fmt::format("give it the ending {}", format->ending));
}

/// Whether a file may well be an earlier state of the buffer: it has as many values, of its type, and nothing else.
bool is_like_buffer(const DataFile& old, const Layout& layout) {
  const FileView file(old.path, limits::buffer_bytes, *old.disk);
  const std::string ending = ending_of(old.path);
  const auto is_readable = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t'; };
  if (file.bytes.empty()) return true;
  if (is_text(ending) && file.bytes.find_first_not_of("0123456789+-.,e naif\t\r\n") != std::string_view::npos)
    return false;
  if (is_raw(ending) && std::ranges::all_of(file.bytes, is_readable)) return false;
  try {
    if (read_layout(old, layout.type()).values() != layout.values()) return false;
    if ((ending != ".npy" && ending != ".npz") || !layout.type().is_numeric()) return true;
    const Type held = read_layout(old, std::nullopt).type();
    const Scalar own = layout.type().scalar();
    return held.is_numeric() && held.scalar() == (own == Scalar::bf16 ? Scalar::f32 : own);
  } catch (const Error&) {
    return false;
  }
}

/// Names a file as it is now.
std::string state_of(const DataFile& file) {
  const FileFacts facts = file.disk->facts_of(file.path);
  return fmt::format("{} {} {}", file.disk->real_path(file.path), facts.size, facts.changed);
}

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

/// The shape of a file in elements of `type`. A last axis as long as an element's lanes or fields is taken for them.
Shape shape_in_elements(const Layout& file, const Type& type) {
  const size_t held = file.type().leaves().size();
  const size_t wanted = type.leaves().size();
  Shape shape = file.shape();
  if (held == wanted) return shape;
  if (held > 1) shape.push_back(held);
  if (shape.back() % wanted != 0) {
    refuse("it holds {}, which does not divide into elements of {} with {} each", file.text(), type.name(),
           counted(wanted, "value"));
  }
  shape.back() /= wanted;
  if (shape.back() == 1 && shape.size() > 1) shape.pop_back();
  return shape;
}

Array converted(const Array& file, const Layout& layout) {
  const Type& type = layout.type();
  if (file.layout.type().is_numeric() && type.is_numeric() && file.layout.type().scalar() == type.scalar() &&
      file.layout.bytes() == layout.bytes() && (type.length() == 3) == (file.layout.type().length() == 3)) {
    Array same = file;
    same.layout = layout;
    return same;
  }
  Array array(layout);
  parallel_pieces(layout.values(), size_t{1} << 16, [&](size_t first, size_t count) {
    for (size_t value = first; value < first + count; ++value) {
      try {
        array.write(value, file.read(value).fitted(type.leaves()[value % type.leaves().size()].scalar).cell);
      } catch (const Error& error) {
        refuse("at {}, {}", file.layout.subscript(value / file.layout.type().leaves().size()), error.what());
      }
    }
  });
  return array;
}

Layout raw_layout(std::string_view bytes, const std::optional<Type>& type) {
  if (!type) refuse("raw bytes do not say their type; give the buffer a \"type\"");
  if (bytes.size() % type->size() != 0) {
    if (const std::optional<std::string> mistake = signature_in(bytes, *type)) refuse("{}", *mistake);
    refuse("it holds {}, which is no multiple of the {} of one {}", counted(bytes.size(), "byte"),
           counted(type->size(), "byte"), type->name());
  }
  return {*type, {bytes.size() / type->size()}};
}

Array parse_raw(std::string_view bytes, const std::optional<Type>& type) {
  Array array(raw_layout(bytes, type));
  std::memcpy(array.data(), bytes.data(), bytes.size());
  return array;
}

Array parse(const DataFile& file, std::string_view bytes, const std::optional<Type>& type) {
  const std::string ending = ending_of(file.path);
  if (ending == ".npy") return parse_npy(bytes, type);
  if (ending == ".npz") return parse_npy(npy_in_archive(bytes, file.part), type);
  if (ending == ".mtx") return parse_matrix_market(bytes, file.part);
  if (ending == ".png") return parse_png(bytes, type);
  return is_text(ending) ? parse_csv(bytes, type.value_or(Type(Scalar::f32))) : parse_raw(bytes, type);
}

/// An array that a program has handed over is used where it lies. A file on a disk may change meanwhile.
std::optional<Array> in_place(const DataFile& file, const Type& type, const std::optional<Shape>& shape) {
  if (!file.disk->facts_of(file.path).is_in_memory) return std::nullopt;
  const FileView view(file.path, limits::buffer_bytes, *file.disk);
  const std::optional<size_t> start = start_of_elements(view.bytes, type);
  const Layout layout = fitted_layout(npy_layout(view.bytes, type), type, shape);
  if (!start || *start + layout.bytes() + type.size() > view.bytes.size()) return std::nullopt;
  return Array(layout, Pages(view.pages, *start));
}

/// Refusals from `read` get the path at their start.
auto naming(const std::string& path, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    raise(error.status(), "{}: {}", path, error.what());
  }
}

}  // namespace

Layout fitted_layout(const Layout& held, const Type& type, const std::optional<Shape>& shape) {
  const Shape own = shape_in_elements(held, type);
  Layout wanted(type, shape.value_or(own));
  if (wanted.values() != held.values()) {
    refuse("it holds {} ({}), but the buffer is {} ({})", held.text(), counted(held.values(), "value"), wanted.text(),
           counted(wanted.values(), "value"));
  }
  // Either may be flat. Two different tables of the same size are most likely a transposition.
  const Shape own_extents = without_ones(own);
  const Shape asked = without_ones(wanted.shape());
  if (own_extents.size() > 1 && own_extents.size() == asked.size() && own_extents != asked) {
    refuse("it holds {}, but the buffer is {}: as many values in another shape", held.text(), wanted.text());
  }
  if (wanted.shape().size() > limits::dimensions)
    refuse("it has more than {} dimensions; give the buffer a shape", limits::dimensions);
  return wanted;
}

Array read_data(const DataFile& file, const std::optional<Type>& type, const std::optional<Shape>& shape) {
  if (auto array = naming(file.path, [&] { return type ? in_place(file, *type, shape) : std::nullopt; })) return *array;
  const std::string ending = ending_of(file.path);
  const std::string bytes =
      (is_text(ending) || ending == ".mtx" ? read_text : read_file)(file.path, limits::buffer_bytes, *file.disk);
  return naming(file.path, [&] {
    const Array held = parse(file, bytes, type);
    // A text says no more than that its numbers are real or whole.
    const Type own =
        ending == ".mtx" ? Type(*scalar_of(info(held.layout.type().scalar()).kind, 4)) : held.layout.type();
    return converted(held, fitted_layout(held.layout, type.value_or(own), shape));
  });
}

Layout read_layout(const DataFile& file, const std::optional<Type>& type) {
  const std::string ending = ending_of(file.path);
  if (is_text(ending) || ending == ".mtx" || ending == ".npz") return read_data(file, type, std::nullopt).layout;
  const FileView view(file.path, limits::buffer_bytes, *file.disk);
  return naming(file.path, [&] {
    const Layout held = (ending == ".npy" ? npy_layout : ending == ".png" ? png_layout : raw_layout)(view.bytes, type);
    return fitted_layout(held, type.value_or(held.type()), std::nullopt);
  });
}

std::optional<std::string> warning_about_file(const DataFile& file, const std::optional<Type>& type) {
  const std::string& path = file.path;
  std::optional<std::string> warning;
  if (is_text(ending_of(path)))
    warning = naming(path, [&] { return warning_about_heading(read_text(path, limits::buffer_bytes, *file.disk)); });
  if (is_raw(ending_of(path)) && type)
    warning = signature_in(FileView(path, limits::buffer_bytes, *file.disk).bytes, *type);
  return warning ? std::optional(fmt::format("{}: {}", path, *warning)) : std::nullopt;
}

bool was_saved(const DataFile& file) { return cache::has("saved", state_of(file)); }

void require_replaceable(const DataFile& file, const Layout& layout) {
  const std::string& path = file.path;
  if (lowercase(path).find(".npz:") != std::string::npos)
    refuse("{}: a buffer cannot be saved into an archive; give it an .npz file of its own", path);
  if (!is_file(path, *file.disk) || was_saved(file) || is_like_buffer(file, layout)) return;
  refuse(
      "{} is there already and is no saved buffer of this size, so it is not written over; remove it, or choose "
      "another name",
      path);
}

void note_as_saved(const DataFile& file) {
  if (is_file(file.path, *file.disk)) cache::write("saved", state_of(file), "");
}

std::optional<std::string> write_data(const DataFile& file, const Layout& layout, const std::byte* data) {
  const std::string& path = file.path;
  const auto write = [&](std::string_view bytes) { write_file(path, {bytes}, *file.disk); };
  const std::string ending = ending_of(path);
  if (ending == ".png") {
    const PngFile png = format_png(layout, data);
    write(png.bytes);
    if (png.clipped == 0) return std::nullopt;
    return fmt::format("{}: a PNG holds {}, so {} clipped; .npy keeps every value", path,
                       is_float(layout.type().scalar()) ? "0 to 1" : "0 to 65535",
                       counted(png.clipped, "value") + (png.clipped == 1 ? " is" : " are"));
  }
  if (ending == ".npy") write_npy(layout, data, [&](FileParts parts) { write_file(path, parts, *file.disk); });
  if (ending == ".npz") write(format_npz(format_npy(layout, data)));
  if (ending == ".mtx") write(format_matrix_market(layout, data));
  if (is_text(ending)) write(format_csv(layout, data, ending == ".csv" ? ',' : '\t'));
  if (is_raw(ending)) write({reinterpret_cast<const char*>(data), layout.bytes()});
  return std::nullopt;
}

}  // namespace clrun
