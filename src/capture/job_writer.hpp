#pragma once

#include "capture/capture_folder.hpp"
#include "capture/describer.hpp"
#include "capture/program_store.hpp"
#include "capture/spool/files.hpp"

namespace clrun {

/// A job of a capture.
struct CapturedJob {
  enum class State : uint8_t {
    whole,
    unfinished,  ///< It has its inputs, and no results.
    refused,     ///< It only says why it has no more.
  };

  std::string name;  ///< Of its file.
  uint64_t kernel_key = 0;
  State state = State::whole;
  std::string reason;  ///< Unless it is whole.
  Strings warnings;    ///< Each names the kernel.
};

/// Makes jobs of the launches in the spool.
class JobWriter {
 public:
  /// `program` is the name of the one that is captured.
  JobWriter(spool::Ledger& ledger, CaptureFolder& folder, Runner& runner, std::string program, bool uses_cache)
      : folder_(folder),
        programs_(ledger, uses_cache),
        describer_(runner, folder.path_of("job.json")),
        program_(std::move(program)) {}

  /// With what there is of the launch now. If this throws, nothing has been added to the folder.
  CapturedJob write(const spool::LaunchFile& file);

 private:
  JsonValue members_for(const spool::LaunchFile& file, CapturedJob& job);

  CaptureFolder& folder_;
  ProgramStore programs_;
  Describer describer_;
  std::string program_;
};

/// "0007_blur.json"
std::string job_name(uint64_t number, const std::string& kernel);

}  // namespace clrun
