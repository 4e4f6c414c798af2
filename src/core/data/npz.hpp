#pragma once

#include <string>
#include <string_view>

// NumPy's archives: ZIP files of .npy files, stored or deflated.
namespace clrun {

/// The .npy file of one array in an archive.
class NpzArray {
 public:
  /// An empty name means the only one. `archive` must outlive this.
  NpzArray(std::string_view archive, const std::string& name);

  [[nodiscard]] std::string_view bytes() const { return inflated_.empty() ? stored_ : inflated_; }

 private:
  std::string_view stored_;
  std::string inflated_;
};

/// An archive of one .npy file, under the name that NumPy gives an unnamed array.
std::string format_npz(std::string_view npy);

}  // namespace clrun
