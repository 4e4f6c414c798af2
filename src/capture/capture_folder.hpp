#pragma once

#include <map>

#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace clrun {

/// The folder of a capture. It holds no more than its limit, nothing twice, and no part of a job without the rest.
class CaptureFolder {
 public:
  struct File {
    std::string ending;  ///< What follows the name that it is given.
    std::string_view head, body;
  };
  /// What is thrown at the limit.
  struct Full {};

  /// A folder that is there and holds anything is refused.
  CaptureFolder(const std::string& name, uint64_t most_bytes);
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;
  /// Removes the spool, and the folder too if it is new and has got no job.
  ~CaptureFolder();

  [[nodiscard]] std::string spool() const { return path_of(".spool"); }
  [[nodiscard]] std::string path_of(const std::string& name) const { return path_in(path_, name); }
  [[nodiscard]] uint64_t bytes() const { return bytes_; }

  /// Stores some files under a name like `wanted`, unless the same are there. Returns the name that they have.
  std::string store(const std::string& wanted, const std::vector<File>& files);
  /// Writes a job, with which all that has been stored is kept.
  void add_job(const std::string& name, const std::string& text);
  /// Removes what has been stored since the latest job.
  void roll_back();

 private:
  struct Addition {
    uint64_t digest;
    std::string name;
    uint64_t bytes;
  };

  void write(const std::string& name, const File& file, uint64_t digest);

  std::string path_;
  bool is_new_ = false;
  uint64_t most_bytes_;
  uint64_t bytes_ = 0;
  std::map<uint64_t, std::string> by_digest_;
  std::vector<Addition> additions_;
};

}  // namespace clrun
