#pragma once

#include "capture/capture.hpp"

namespace clrun {

/// A second capture of a program, which waits in the folder of the first for as long as this lives.
class Rerun {
 public:
  /// `jobs` are of the first.
  explicit Rerun(const std::vector<LoadedJob>& jobs);
  Rerun(const Rerun&) = delete;
  Rerun& operator=(const Rerun&) = delete;
  ~Rerun();

  [[nodiscard]] const std::string& folder() const { return folder_; }
  /// Where the second is to be made.
  [[nodiscard]] std::string new_folder() const { return path_in(folder_, name_); }

  /// The jobs of the first, with the kernels of the second.
  [[nodiscard]] std::vector<LoadedJob> with_new_kernels(const Capture& second, const Options& options) const;
  /// The kernels that only the second has.
  [[nodiscard]] Strings untested_kernels(const Capture& second) const;
  /// Puts the second in the place of the first, as far as `filters` name its kernels. Returns those that have no job
  /// any more.
  [[nodiscard]] Strings replace(const Capture& second, const Strings& filters) const;

 private:
  /// Moves the entries of its store, unless they are there.
  void move_entries() const;

  std::vector<LoadedJob> jobs_;
  std::string folder_, name_;
};

}  // namespace clrun
