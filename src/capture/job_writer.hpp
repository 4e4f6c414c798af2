#pragma once

#include "capture/capture_settings.hpp"
#include "capture/capture_store.hpp"
#include "capture/describer.hpp"
#include "capture/own_files.hpp"
#include "capture/program_store.hpp"
#include "capture/spool/files.hpp"

namespace clrun {

/// A job of a capture.
struct CapturedJob {
  enum class State : uint8_t {
    whole,
    idle,        ///< Its launch has changed nothing.
    unfinished,  ///< It has its inputs, and no results.
    refused,     ///< It only says why it has no more.
  };

  std::string name;  ///< Of its file.
  std::string kernel;
  uint64_t kernel_key = 0;
  std::string device;
  State state = State::whole;
  std::string reason = {};  ///< Unless it is whole.
  Strings warnings = {};    ///< Each names the kernel.
  Strings own_files = {};
  bool runs_copy = false;
  bool has_atomics = false;
  Strings lists = {};  ///< The buffers that it fills in an order that atomics decide.
};

/// Whether a file has a name that a captured job of a kernel may have.
bool is_name_of_job(const std::string& name, const std::string& kernel);

/// Makes jobs of the launches in the spool.
class JobWriter {
 public:
  /// `started` is as in a Repository.
  JobWriter(ProgramStore& programs, Describer& describer, CaptureStore& store, const CaptureSettings& settings,
            int64_t started);

  /// With what there is of the launch now. If this throws, nothing has been added to the store.
  CapturedJob write(const spool::LaunchFile& file);
  void remove(const CapturedJob& job);

 private:
  JsonValue members_for(const spool::LaunchFile& file, CapturedJob& job);
  /// The members that give the program, with "captured".
  JsonValue program_to_run(const KeptProgram& program, const spool::Launch& launch, const JsonValue& then,
                           CapturedJob& job);
  /// Whether the job would build what the program has.
  [[nodiscard]] bool builds_the_same(const KeptProgram& program, const std::vector<OwnSource>& own,
                                     const spool::Launch& launch, const JsonValue& then);
  std::string name_for(const spool::Launch& launch, const JsonValue& members, CapturedJob::State state);

  ProgramStore& programs_;
  Describer& describer_;
  CaptureStore& store_;
  const CaptureSettings& settings_;
  std::string home_;

  Repository repository_;
  std::map<uint64_t, std::vector<OwnSource>> own_sources_;  ///< By the key of a kernel.
  std::map<uint64_t, Strings> lists_;                       ///< The same.
  std::set<std::string> names_;
};

}  // namespace clrun
