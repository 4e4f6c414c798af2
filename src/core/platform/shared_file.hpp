#pragma once

#include <memory>
#include <span>
#include <string>

namespace clrun {

/// A whole file in memory. What is written there is in the file at once, even if the process is killed.
class SharedFile {
 public:
  /// A new file of zeros. Its room on the disk is taken now, so writing to it cannot fail.
  SharedFile(const std::string& path, size_t size);
  explicit SharedFile(const std::string& path);

  [[nodiscard]] std::span<std::byte> bytes() const { return {pages_.get(), size_}; }

 private:
  void map(int descriptor);

  std::shared_ptr<std::byte> pages_;
  size_t size_ = 0;
};

}  // namespace clrun
