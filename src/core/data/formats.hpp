#pragma once

#include <optional>
#include <string>

#include "core/data/array.hpp"
#include "core/platform/disk.hpp"

// Data files. The ending of a path chooses the format: .npy, .npz, .mtx, .csv, .tsv or .txt, .png, else raw bytes.
namespace clrun {

struct DataFile {
  std::string path;
  std::string part = {};  ///< The name of an array in a .npz file, or one of a Matrix Market file's sparse_parts.
  Disk* disk = &local_disk();
};

/// Reads a file as a buffer's contents. The file supplies the type or shape where none is given. If it does not fit,
/// the refusal says how.
Array read_data(const DataFile& file, const std::optional<Type>& type, const std::optional<Shape>& shape);

/// The layout that read_data gives when no shape is asked for. Only a text or an archive has to be read through for
/// that.
Layout read_layout(const DataFile& file, const std::optional<Type>& type);

/// A warning if a file may not be read as it is meant: a text has a heading that could be data, or raw values of `type`
/// start as the files of some format do.
std::optional<std::string> warning_about_file(const DataFile& file, const std::optional<Type>& type);

/// The layout of a buffer of `type` that takes the values `held`, in `shape` if that is given. Refuses what does not
/// fit.
Layout fitted_layout(const Layout& held, const Type& type, const std::optional<Shape>& shape);

/// Refuses to write over a file, unless it is as it was when it was noted as saved, or holds just such values.
void require_replaceable(const DataFile& file, const Layout& layout);
void note_as_saved(const DataFile& file);
bool was_saved(const DataFile& file);

/// Returns a warning if the format cannot hold some of the values.
std::optional<std::string> write_data(const DataFile& file, const Layout& layout, const std::byte* data);

}  // namespace clrun
