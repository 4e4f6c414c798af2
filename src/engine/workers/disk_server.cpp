#include "engine/workers/disk_server.hpp"

#include <system_error>

#include "core/platform/channel.hpp"
#include "core/protocol/wire.hpp"

namespace clrun {

void DiskServer::answer(const DiskCall& call, const Descriptor& channel) {
  using Kind = DiskCall::Kind;
  Disk& disk = caller_ != nullptr ? *caller_ : local_disk();
  DiskAnswer answer;
  Descriptor opened;
  const Descriptor* sent = &opened;
  try {
    switch (call.kind) {
      case Kind::facts_of: answer.facts = disk.facts_of(call.path); break;
      case Kind::real_path: answer.path = disk.real_path(call.path); break;
      case Kind::open: opened = disk.open(call.path); break;
      case Kind::make_folder: disk.make_folder(call.path); break;
      case Kind::hand_back: sent = &caller_->file_for(call.path); break;
      case Kind::reach_caller: opened = caller_->channel_to_reference(); break;
      case Kind::start_draft: sent = &draft_.emplace(call.path).file(); break;
      case Kind::put_draft_in_place:
        if (draft_) draft_->put_in_place();
        draft_.reset();
    }
  } catch (const std::system_error& error) {
    answer.error = error.code().value();
  }
  send_message(channel, pack(answer), *sent);
}

}  // namespace clrun
