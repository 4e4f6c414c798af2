#pragma once

#include <optional>

#include "core/protocol/request.hpp"

namespace clrun {

/// Somewhere that requests are carried out, each in a slot of its own. Every request that is started gets a reply, also
/// when its worker crashes or hangs.
class Executor {
 public:
  struct Finished {
    size_t slot;
    Reply reply;
  };

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  [[nodiscard]] virtual size_t slots() const = 0;
  /// What sort of device a slot has, or its host. Times can be compared only among slots of one kind.
  [[nodiscard]] virtual std::string kind(size_t /*slot*/) const { return ""; }
  virtual void start(size_t slot, const Request& request) = 0;
  /// A reply, if one comes within `seconds` and no signal does.
  virtual std::optional<Finished> wait(double seconds) = 0;
  /// Frees a busy slot at once, with no reply. False if that cannot be done.
  virtual bool abandon(size_t /*slot*/) { return false; }
  /// What a busy slot is doing, in a few words, if that is known.
  [[nodiscard]] virtual std::string activity(size_t /*slot*/) const { return ""; }
  /// For how many seconds a busy slot has been building one program; 0 if it is not, or that is not known.
  [[nodiscard]] virtual double building_for(size_t /*slot*/) const { return 0; }
  /// What the user should know about its request before that is done, if anything.
  [[nodiscard]] virtual std::string warning(size_t /*slot*/) const { return ""; }
};

}  // namespace clrun
