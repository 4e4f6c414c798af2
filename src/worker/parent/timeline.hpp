#pragma once

#include <optional>

#include "core/protocol/activity.hpp"
#include "core/protocol/request.hpp"

namespace clrun {

/// Tells the parent what the worker is doing and by when that must end, and adds up where the time goes.
class Timeline {
 public:
  Timeline(Activity& activity, const Request& request) : activity_(activity), request_(request) {}

  /// Ends the present piece of work and begins another. `subject` is what it is about, such as a kernel's name.
  void begin(Work work, std::string_view subject = {});
  /// The seconds of the pieces of one kind that have ended.
  [[nodiscard]] double spent(Work work) const;
  /// Ends the last piece.
  std::vector<StageTime> finish();

  /// During its life, all work is a reference's: it is added up as that, and named so if it crashes or hangs.
  class Aside {
   public:
    Aside(Timeline& timeline, std::string_view subject);
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside();

   private:
    Timeline& timeline_;
    bool was_aside_;
  };

  [[nodiscard]] Activity& activity() const { return activity_; }

 private:
  Activity& activity_;
  const Request& request_;
  std::vector<StageTime> stages_;
  std::optional<Work> current_;
  double since_ = 0;
};

}  // namespace clrun
