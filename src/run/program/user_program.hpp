#pragma once

#include <map>
#include <memory>
#include <optional>

#include "device/program.hpp"
#include "job/source/source.hpp"

namespace clrun {

/// A job's program, built for a device.
class UserProgram {
 public:
  /// A build error carries the log in the user's terms.
  UserProgram(Device& device, Source source, std::string options, bool cache, bool keeps_log);

  [[nodiscard]] const std::vector<Signature>& kernels() const { return program_->kernels(); }
  Kernel kernel(const std::string& name) { return program_->kernel(name); }
  [[nodiscard]] const Program& built() const { return *program_; }
  [[nodiscard]] const std::string& options() const { return options_; }

  /// Runs statements that write `count` values to `clrun_out`, in a kernel added to the program. That is how the
  /// meaning of a typedef and the layout of a struct are learnt. If they do not compile, gives nothing and sets `log`.
  std::optional<std::vector<uint64_t>> probe(const std::string& statements, size_t count, std::string* log = nullptr);

 private:
  Device& device_;
  Source source_;
  std::string options_;
  bool cache_;
  std::unique_ptr<Program> program_;
  std::map<std::string, std::vector<uint64_t>> probed_;
};

/// The programs that a worker has built on one device, by their whole text, so that none can be stale.
class BuildCache {
 public:
  explicit BuildCache(Device& device) : device_(device) {}

  std::shared_ptr<UserProgram> build(Source source, const BuildSpec& spec, const std::string& more_options, bool cache,
                                     bool keeps_log);
  /// From here on, a program with variables of its own is built again, so that they start afresh.
  void start_run() { ++run_; }
  /// Whether that has been so. Each time takes another text, which only a new worker finds in the cache.
  [[nodiscard]] bool have_kept_state() const { return stateful_builds_ > 0; }

 private:
  struct Entry {
    std::shared_ptr<UserProgram> program;
    bool keeps_state = false;
    uint64_t run = 0;
  };

  Device& device_;
  std::map<std::string, Entry> built_;
  uint64_t run_ = 0;
  uint64_t stateful_builds_ = 0;
};

}  // namespace clrun
