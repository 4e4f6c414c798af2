#pragma once

#include <string>
#include <string_view>

// NumPy's archives: ZIP files of .npy files.
namespace clrun {

/// The .npy file of one array in an archive. An empty name means the only one.
std::string npy_in_archive(std::string_view archive, const std::string& name);

/// An archive of one .npy file, under the name that NumPy gives an unnamed array.
std::string format_npz(std::string_view npy, bool deflates = false);

}  // namespace clrun
