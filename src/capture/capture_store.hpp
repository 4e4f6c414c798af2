#pragma once

#include <map>
#include <set>

#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace clrun {

/// The files of a capture. Each entry, a file or a folder of them, is named after its contents. So nothing is stored
/// twice, no name depends on the order of launches, and no entry ever changes under a job that names it.
class CaptureStore {
 public:
  struct File {
    std::string ending;  ///< What follows the entry's name.
    std::string_view head, body;
  };
  /// What is thrown at the limit.
  struct Full {};

  /// What is added while this lives is not compressed, and goes with it.
  class Loan {
   public:
    explicit Loan(CaptureStore& store) : store_(store) { store.compresses_ = false; }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      store_.roll_back();
      store_.compresses_ = true;
    }

   private:
    CaptureStore& store_;
  };

  CaptureStore(std::string folder, uint64_t most_bytes) : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  [[nodiscard]] std::string path_of(const std::string& name) const { return path_in(folder_, name); }
  [[nodiscard]] uint64_t bytes() const { return bytes_; }

  /// Returns the name of the entry: `start`, and a digest.
  std::string add(const std::string& start, const std::vector<File>& files);
  /// Returns the name of the file, which is an archive if that may save much.
  std::string add_npy(std::string_view head, std::string_view body);

  /// Writes a job, which holds on to all that has been added since the one before.
  void add_job(const std::string& name, const std::string& text);
  /// Removes what has been added since the latest job, unless another holds on to it.
  void roll_back();
  void remove_job(const std::string& name);

 private:
  struct Entry {
    uint64_t bytes = 0;
    size_t jobs = 0;
  };
  struct Job {
    uint64_t bytes = 0;
    std::set<std::string> entries;
  };

  /// False if it is there already.
  bool open_entry(const std::string& name);
  void write(const std::string& entry, const std::string& name, std::string_view head, std::string_view body);
  void remove_if_unused(const std::string& entry);

  std::string folder_;
  uint64_t most_bytes_;
  uint64_t bytes_ = 0;
  bool compresses_ = true;
  std::map<std::string, Entry> entries_;
  std::map<std::string, Job> jobs_;
  std::set<std::string> added_;
};

/// The entries that a job's text names. The data files of release 1.1 count as such, and no name that a user would
/// give.
Strings entries_named_in(std::string_view job);

}  // namespace clrun
