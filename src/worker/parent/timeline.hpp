#pragma once

#include <optional>

#include "worker/parent/parent.hpp"

namespace clrun {

/// Tells the parent what the worker is doing and by when that must end, and adds up where the time goes.
class Timeline {
 public:
  Timeline(Parent& parent, const Timeouts& timeouts) : parent_(parent), timeouts_(timeouts) {}

  /// Ends the present piece of work and begins another. `subject` is what it is about, such as a kernel's name.
  void begin(Work work, std::string_view subject = {});
  /// Gives the present piece of work so long from now.
  void allow(double seconds);
  void allow_launches(double count) { allow(count * timeouts_.launch); }
  [[nodiscard]] const Timeouts& timeouts() const { return timeouts_; }
  /// The seconds of the pieces of one kind that have ended.
  [[nodiscard]] double spent(Work work) const;
  /// Ends the last piece.
  std::vector<StageTime> finish();

  /// During its life, all work is of one kind, such as a reference's: it is added up as that, and named so if it
  /// crashes or hangs.
  class Aside {
   public:
    Aside(Timeline& timeline, std::string_view subject, Work kind = Work::reference);
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside();

   private:
    Timeline& timeline_;
    std::optional<Work> outer_;
  };

  /// Until the next piece of work, or allow().
  void note_compiling();
  void note_copy_building(bool is_building);
  void note_device(const DeviceInfo& device);
  /// For the user to see at once. Only the first of a case is kept.
  void warn(std::string_view text);
  void forewarn(const Forewarning& forewarning) { parent_.forewarn(forewarning); }
  /// Where a bad address lies. Safe in a signal handler.
  void note_fault(std::string_view text);

 private:
  Parent& parent_;
  Timeouts timeouts_;
  Activity activity_;
  std::vector<StageTime> stages_;
  std::optional<Work> current_;
  double since_ = 0;
};

}  // namespace clrun
