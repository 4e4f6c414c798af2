#pragma once

#include <map>
#include <memory>
#include <set>

#include "source/text/handover.hpp"
#include "worker/build/checked_kernel.hpp"
#include "worker/build/probe.hpp"

namespace clrun {

struct BuildSettings {
  std::string options;
  bool cache = true;
  bool is_verbose = false;
};

/// A job's program, built for a device.
class UserProgram {
 public:
  /// The one build also answers the questions that are `expected`. A build error carries the log in the user's terms.
  UserProgram(Device& device, Source source, BuildSettings settings, std::vector<Question> expected);

  /// As the driver describes them.
  [[nodiscard]] const std::vector<Signature>& kernels() const { return kernels_; }
  Kernel kernel(const std::string& name) { return program_->kernel(name); }
  [[nodiscard]] const Program& built() const { return *program_; }
  [[nodiscard]] std::string log() const { return paths_.restored(program_->log()); }
  [[nodiscard]] const std::string& options() const { return settings_.options; }
  [[nodiscard]] const Source& source() const { return source_; }
  uint64_t digest_of_code(const std::string& kernel);
  /// False only if the body of a kernel surely does not name that parameter.
  bool may_use(const std::string& kernel, const std::string& parameter);
  /// What the compiler has warned of, and what clrun has to say of the source.
  Strings warnings;
  Strings notes;
  /// One kernel with all that it calls, as Clang reads it. If that cannot be had, the Error says why.
  const ReadProgram& read(const std::string& kernel, bool uses_cache);
  /// It is built when it is first asked for. If there can be none, the Error says why.
  const CheckedKernel& checked_kernel(const std::string& name, const checked::CopyOptions& options, bool uses_cache);
  /// Of those that have been asked for, by their kernels.
  [[nodiscard]] Settings checked_texts() const;

  /// Questions that were not expected take another build, so ask for as many at once as are known.
  void ask(std::vector<Question> questions);
  const Answer& answer(const Question& question);

 private:
  std::unique_ptr<Program> build(std::vector<Question>& questions, const Handover& handover);
  bool drop_unanswerable(std::vector<Question>& questions, const Handover& handover, std::string_view log);

  struct Checked {
    std::unique_ptr<CheckedKernel> kernel;
    std::optional<Error> refusal;
  };

  Device& device_;
  Source source_;
  BuildSettings settings_;
  CompilerPaths paths_;
  std::map<std::string, std::optional<std::set<std::string>>> names_in_kernels_;
  std::unique_ptr<Program> program_;
  std::vector<Signature> kernels_;
  std::map<std::string, uint64_t> digests_of_code_;
  std::map<Question, Answer> answers_;
  std::map<std::string, std::unique_ptr<ReadProgram>> readings_;
  std::map<std::pair<std::string, checked::CopyOptions>, Checked> checked_kernels_;
};

}  // namespace clrun
