#include "worker/view/view.hpp"

#include <algorithm>

#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/data/colours.hpp"
#include "core/data/formats.hpp"
#include "job/cases.hpp"
#include "worker/fill/print.hpp"
#include "worker/launch/execution.hpp"
#include "worker/view/shared_frames.hpp"

namespace clrun {
namespace {

constexpr double frame_seconds = 1.0 / 60;
constexpr double title_seconds = 0.25;

/// Turns a case's steps into frames.
class Animation {
 public:
  Animation(const Request& request, const Setup& setup, Parent& parent)
      : request_(request),
        setup_(setup),
        parent_(parent),
        execution_(setup),
        buffer_(execution_.buffers[request.wanted.view.buffer]) {
    if (!is_drawable(layout()))
      buffer_.spec->location.refuse("--view shows rows and columns of numbers, which {} is not: it is {}", buffer_.name,
                                    layout().text());
  }

  void advance() {
    const double before = kernel_total();
    if (const Constant* tick = setup_.params.find("tick")) {
      Overrides overrides = overrides_from(setup_.job, request_.options.set);
      overrides.insert(
          overrides.begin(),
          {"tick", constant_syntax(Number::real(tick->value.as_real() + static_cast<double>(frames)), {})});
      execution_.replay(resolve_params(setup_.job, overrides), true);
    } else {
      execution_.replay(setup_.params, true);
    }
    kernel_seconds = kernel_total() - before;
    ++frames;
    for (const std::string& file : request_.wanted.view.watch ? execution_.launcher.builder.files : Strings())
      watched_.try_emplace(file, parent_.facts_of(file));
  }

  /// If a source has been saved, makes a frame with the new kernels, or else says why not and keeps the old.
  bool advance_if_edited() {
    parent_.forget_files();
    bool is_edited = false;
    for (auto& [file, facts] : watched_) {
      const FileFacts present = parent_.facts_of(file);
      is_edited |= present.size > 0 && std::exchange(facts, present) != present;
    }
    if (!is_edited) return false;
    Builder::Built last_good = std::exchange(execution_.launcher.builder.built, {});
    setup_.session.builds.start_case();
    try {
      advance();
      fmt::print(stderr, "the new kernel is running\n");
      return true;
    } catch (const Error& error) {
      if (setup_.session.memory_damaged) throw;
      fmt::print(stderr, "{}\nthe last good kernel stays\n", error.what());
      execution_.launcher.builder.built = std::move(last_good);
      return false;
    }
  }

  [[nodiscard]] const Layout& layout() const { return buffer_.layout(); }
  [[nodiscard]] bool is_image() const { return buffer_.is_image(); }
  [[nodiscard]] bool lies_in_a_buffer() const { return buffer_.owner != nullptr; }
  Memory& memory() { return execution_.buffers.take(buffer_, false); }
  Contents& contents() { return *execution_.buffers.current(buffer_); }
  [[nodiscard]] const std::vector<LaunchResult>& launches() const { return execution_.launcher.launches; }

  uint64_t frames = 0;
  double kernel_seconds = 0;

 private:
  [[nodiscard]] double kernel_total() const { return total_seconds(launches()); }

  const Request& request_;
  const Setup& setup_;
  Parent& parent_;
  Execution execution_;
  Buffer& buffer_;
  std::map<std::string, FileFacts> watched_;
};

/// Takes frames to the screen and to the disk, at the user's pace.
class Viewer {
 public:
  Viewer(const Request& request, const Setup& setup, Parent& parent, Screen* screen)
      : setup_(setup),
        settings_(request.wanted.view),
        disk_(parent),
        screen_(screen),
        animation_(request, setup, parent) {
    if (!settings_.record.empty()) make_folder(settings_.record, disk_);
    animation_.advance();
    if (screen_ != nullptr) open_screen();
  }

  void run(CaseOutcome& outcome) {
    const double start = now();
    deliver();
    for (double due = start; settings_.frames == 0 || animation_.frames < settings_.frames;) {
      setup_.timeline.begin(Work::wait, "for the next frame");
      // With a count of frames there is nobody to wait for.
      const double pause = settings_.frames == 0 ? std::max(due - now(), 0.0) : 0;
      const Screen::Input input =
          screen_ != nullptr ? screen_->read_input(paused_ ? frame_seconds : pause) : Screen::Input{};
      if (input.closed) break;
      paused_ = input.steps || paused_ != input.toggles_pause;
      const bool edited = animation_.advance_if_edited();
      const bool is_due = input.steps || (!paused_ && (settings_.frames > 0 || now() >= due));
      if (is_due && !edited) animation_.advance();
      if (is_due || edited) {
        due = std::max(due + frame_seconds, now());
        deliver();
      } else if (paused_) {
        screen_->present();
      }
      if (screen_ != nullptr) update_title(input);
    }
    const auto frames = static_cast<double>(animation_.frames);
    const double seconds = now() - start;
    outcome.launches = animation_.launches();
    outcome.message =
        fmt::format("{}, {:.0f} a second; {:.0f} a second without the time for {}", counted(animation_.frames, "frame"),
                    frames / seconds, frames / (seconds - output_seconds_),
                    screen_ != nullptr ? "OpenGL and PNG files" : "PNG files");
  }

 private:
  void open_screen() {
    const unsigned texture = screen_->open(animation_.layout().shape()[1], animation_.layout().shape()[0]);
    std::string why_not = setup_.session.not_sharing;
    if (animation_.lies_in_a_buffer()) why_not = "the image lies in a buffer";
    try {
      if (why_not.empty()) shared_.emplace(setup_.session.device, texture, animation_.layout(), animation_.is_image());
    } catch (...) {
      why_not = as_error(std::current_exception()).what();
    }
    if (settings_.verbose) {
      fmt::print(stderr, "{}\n",
                 shared_ ? "frames are shared with OpenGL (cl_khr_gl_sharing)"
                         : "frames are copied through the host: " + why_not);
    }
  }

  void deliver() {
    setup_.timeline.begin(Work::save, "a frame");
    if (shared_) shared_->paint(animation_.memory());
    const bool records = !settings_.record.empty();
    const std::vector<uint8_t> pixels =
        records || !shared_ ? draw(animation_.layout(), animation_.contents().all()) : std::vector<uint8_t>();
    const double start = now();
    if (screen_ != nullptr && !shared_) screen_->upload(pixels);
    if (screen_ != nullptr) screen_->present();
    if (records) {
      write_data({path_in(settings_.record, fmt::format("{:05}.png", animation_.frames - 1)), "", &disk_},
                 Layout(Type::vector(Scalar::u8, 4), animation_.layout().shape()),
                 reinterpret_cast<const std::byte*>(pixels.data()));
    }
    output_seconds_ += now() - start;
  }

  void update_title(const Screen::Input& input) {
    const double elapsed = now() - title_time_;
    if (elapsed < title_seconds && !input.toggles_pause && !input.steps) return;
    const double rate =
        static_cast<double>(animation_.frames - std::exchange(title_frames_, animation_.frames)) / elapsed;
    title_time_ = now();
    std::string title = fmt::format(
        "clrun: {} | {} | kernel {}", settings_.buffer,
        paused_ ? fmt::format("paused at frame {}", animation_.frames - 1) : fmt::format("{:.0f} fps", rate),
        seconds_text(animation_.kernel_seconds));
    if (input.pointer) {
      const size_t index = input.pointer->first * animation_.layout().shape()[1] + input.pointer->second;
      title +=
          fmt::format(" | {} = {}", animation_.layout().subscript(index), element_text(animation_.contents(), index));
    }
    screen_->set_title(title);
  }

  const Setup& setup_;
  const ViewSettings& settings_;
  Disk& disk_;
  Screen* screen_;
  Animation animation_;
  std::optional<SharedFrames> shared_;
  bool paused_ = false;
  double output_seconds_ = 0;
  double title_time_ = now();
  uint64_t title_frames_ = 0;
};

}  // namespace

void open_for_viewing(std::optional<Session>& session, const std::string& selector, const Screen& screen) {
  std::string why_not = "the device does not list cl_khr_gl_sharing";
  try {
    if (require_devices(list_devices(), selector)[0].has("cl_khr_gl_sharing")) {
      session.emplace(selector, screen.sharing_properties()).not_sharing.clear();
      return;
    }
  } catch (...) {
    why_not = as_error(std::current_exception()).what();
  }
  session.emplace(selector).not_sharing = why_not;
}

void view_case(const Request& request, const Setup& setup, Parent& parent, Screen* screen, CaseOutcome& outcome) {
  Viewer(request, setup, parent, screen).run(outcome);
}

}  // namespace clrun
