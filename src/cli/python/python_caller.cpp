#include "cli/python/python_caller.hpp"

#include "core/base/interrupt.hpp"
#include "core/platform/channel.hpp"
#include "core/protocol/json_value.hpp"

namespace clrun {

void PythonCaller::receive_files(const Strings& names) {
  for (const std::string& name : names) {
    std::optional<Message> message = receive_message(channel_);
    if (!message) throw Interrupted{};
    files_[name] = std::move(message->file);
  }
}

void PythonCaller::end_call() {
  for (const auto& [name, file] : buffers_) send_message(channel_, json_line({{"buffer", name}}), file);
  buffers_.clear();
  files_.clear();
}

FileFacts PythonCaller::facts_of(const std::string& path) {
  const auto file = files_.find(path);
  if (file == files_.end()) return local_disk().facts_of(path);
  FileFacts facts = local_disk().facts_of(path_of(file->second));
  facts.is_in_memory = true;
  return facts;
}

Descriptor PythonCaller::open(const std::string& path) {
  const auto file = files_.find(path);
  return local_disk().open(file == files_.end() ? path : path_of(file->second));
}

Descriptor PythonCaller::channel_to_reference() {
  Ends channel = open_channel();
  send_message(channel_, json_line({{"serve", true}}), channel.given);
  return std::move(channel.kept);
}

}  // namespace clrun
