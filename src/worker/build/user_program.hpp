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
  /// Starts the one build, which also answers the questions that are `expected`. Until finish_build(), only the source
  /// may be looked at, and copies be started.
  UserProgram(Device& device, Source source, BuildSettings settings, std::vector<Question> expected);
  /// A build error carries the log in the user's terms.
  void finish_build();
  [[nodiscard]] bool is_built() const { return program_ != nullptr; }
  /// Whether the driver has yet to compile it, and not only to load it.
  [[nodiscard]] bool is_compiling() const { return first_ && !first_->program.is_cached; }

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
  /// Whether Clang has found an error in what it has read of it.
  [[nodiscard]] bool seems_faulty() const;
  /// One kernel with all that it calls, as Clang reads it. If that cannot be had, the Error says why.
  const ReadProgram& read(const std::string& kernel, bool uses_cache);
  /// Starts to build it, if there can be one. True if the driver then has to compile.
  bool start_checked_kernel(const std::string& name, const checked::CopyOptions& options, bool uses_cache);
  /// If there can be none, the Error says why.
  const CheckedKernel& checked_kernel(const std::string& name, const checked::CopyOptions& options, bool uses_cache);
  /// Of those that have been asked for, by their kernels.
  [[nodiscard]] Settings checked_texts() const;

  /// Questions that were not expected take another build, so ask for as many at once as are known.
  void ask(std::vector<Question> questions);
  const Answer& answer(const Question& question);

 private:
  /// A build that has been started.
  struct Attempt {
    Attempt(UserProgram& of, std::vector<Question> asked)
        : questions(std::move(asked)), handover(of.source_), program(of.device_, of.input_for(questions, handover)) {}

    std::vector<Question> questions;
    Handover handover;
    PendingProgram program;
  };

  [[nodiscard]] ProgramInput input_for(const std::vector<Question>& questions, const Handover& handover) const;
  std::unique_ptr<Program> finish(Attempt& attempt);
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
  std::unique_ptr<Attempt> first_;
  std::vector<Signature> kernels_;
  std::map<std::string, uint64_t> digests_of_code_;
  std::map<Question, Answer> answers_;
  std::map<std::string, std::unique_ptr<ReadProgram>> readings_;
  std::map<std::pair<std::string, checked::CopyOptions>, Checked> checked_kernels_;
};

}  // namespace clrun
