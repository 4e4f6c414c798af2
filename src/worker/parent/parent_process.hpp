#pragma once

#include "core/platform/channel.hpp"
#include "core/protocol/wire.hpp"
#include "core/protocol/worker_link.hpp"
#include "worker/parent/parent.hpp"

namespace clrun {

/// The process that has started this one, but for its files.
class ParentProcess : public Parent {
 public:
  std::optional<Request> next_request() override {
    forget_files();
    const std::optional<Message> message = receive_message(channel());
    return message ? std::optional(unpack<Request>(message->bytes)) : std::nullopt;
  }

  void reply(const Reply& reply) override { send_message(channel(), reply_mark + pack(reply)); }

  void forewarn(const Forewarning& forewarning) override {
    send_message(channel(), forewarning_mark + pack(forewarning));
  }

  void tell(const Activity& activity) override { write_activity(activity_, activity); }

 protected:
  [[nodiscard]] const Descriptor& channel() const { return channel_; }

 private:
  Descriptor channel_ = Descriptor::inherited(channel_handle);
  Descriptor activity_ = Descriptor::inherited(activity_handle);
};

}  // namespace clrun
