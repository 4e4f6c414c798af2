#pragma once

#include <map>

#include "core/base/text.hpp"
#include "engine/workers/caller.hpp"

namespace clrun {

/// The interpreter at the other end of a channel, with the arrays that have come and gone in its present call.
class PythonCaller : public Caller {
 public:
  explicit PythonCaller(const Descriptor& channel) : channel_(channel) {}

  /// Takes the files that follow a call, one in each message.
  void receive_files(const Strings& names);
  /// Sends the buffers that have been handed back, and lets go of all files.
  void end_call();

  FileFacts facts_of(const std::string& path) override;
  std::string real_path(const std::string& path) override { return local_disk().real_path(path); }
  Descriptor open(const std::string& path) override;
  void replace(const std::string& path, FileParts parts) override { local_disk().replace(path, parts); }
  void make_folder(const std::string& path) override { local_disk().make_folder(path); }

  const Descriptor& file_for(const std::string& buffer) override { return buffers_[buffer] = memory_file(); }
  Descriptor channel_to_reference() override;

 private:
  const Descriptor& channel_;
  std::map<std::string, Descriptor> files_;
  std::map<std::string, Descriptor> buffers_;
};

}  // namespace clrun
