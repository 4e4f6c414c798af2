#pragma once

#include <optional>
#include <string>

#include "data/array.hpp"

// Data files. The ending of a path chooses the format: .npy, .csv, .tsv or .txt, .png, else raw bytes.
namespace clrun {

/// Reads a file as a buffer's contents. The file supplies the type or shape where none is given. If it does not fit,
/// the refusal says how.
Array read_data(const std::string& path, const std::optional<Type>& type, const std::optional<Shape>& shape);

/// The layout that read_data gives when no shape is asked for. Only a text file has to be read through for that.
Layout read_layout(const std::string& path, const std::optional<Type>& type);

/// The layout of a buffer of `type` that takes the values `held`, in `shape` if that is given. Refuses what does not
/// fit.
Layout fitted_layout(const Layout& held, const Type& type, const std::optional<Shape>& shape);

void write_data(const std::string& path, const Layout& layout, const std::byte* data);

}  // namespace clrun
