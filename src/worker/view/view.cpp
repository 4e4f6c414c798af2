#include "worker/view/view.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/clock.hpp"
#include "core/data/colours.hpp"
#include "core/data/formats.hpp"
#include "job/cases.hpp"
#include "core/platform/file_watcher.hpp"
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
  explicit Animation(const Context& context)
      : context_(context),
        execution_(context, ledger_),
        buffer_(execution_.buffers[context.request.settings.view.buffer]) {
    if (!is_drawable(layout()))
      buffer_.spec->location.refuse("--view shows rows and columns of numbers, which {} is not: it is {}", buffer_.name,
                                    layout().text());
    if (context.request.settings.view.watch) watcher_.emplace();
  }

  void advance() {
    const double before = kernel_total();
    if (const Constant* tick = context_.params.find("tick")) {
      Overrides overrides = overrides_from(context_.job, context_.request.overrides);
      overrides.insert(
          overrides.begin(),
          {"tick", constant_syntax(Number::real(tick->value.as_real() + static_cast<double>(frames)), {})});
      execution_.replay(resolve_params(context_.job, overrides), true);
    } else {
      execution_.replay(context_.params, true);
    }
    kernel_seconds = kernel_total() - before;
    ++frames;
    for (; watcher_ && watched_sources_ < execution_.launcher.builder.files.size(); ++watched_sources_)
      watched_.insert(watcher_->watch(execution_.launcher.builder.files[watched_sources_]));
  }

  /// If a source has been saved, makes a frame with the new kernels, or else says why not and keeps the old.
  bool advance_if_edited() {
    if (!watcher_ ||
        std::ranges::none_of(watcher_->changes(0), [&](const std::string& file) { return watched_.contains(file); }))
      return false;
    Builder::Built last_good = std::exchange(execution_.launcher.builder.built, {});
    context_.session.builds.start_case();
    try {
      advance();
      fmt::print(stderr, "the new kernel is running\n");
      return true;
    } catch (const Error& error) {
      if (context_.session.memory_damaged) throw;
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

  const Context& context_;
  PoisonLedger ledger_;
  Execution execution_;
  Buffer& buffer_;
  std::optional<FileWatcher> watcher_;
  std::set<std::string> watched_;
  size_t watched_sources_ = 0;
};

/// Takes frames to the screen and to the disk, at the user's pace.
class Viewer {
 public:
  Viewer(const Context& context, Screen* screen)
      : context_(context), settings_(context.request.settings.view), screen_(screen), animation_(context) {
    std::error_code ignored;
    if (!settings_.record.empty()) std::filesystem::create_directories(settings_.record, ignored);
    for (const auto& file : std::filesystem::directory_iterator(settings_.record, ignored)) {
      if (file.path().extension() == ".png" &&
          file.path().stem().string().find_first_not_of("0123456789") == std::string::npos)
        refuse("{} holds numbered pictures already, such as {}; remove them, or record into another folder",
               settings_.record, file.path().filename().string());
    }
    animation_.advance();
    if (screen_ != nullptr) open_screen();
  }

  void run(Result& result) {
    const double start = now();
    deliver();
    for (double due = start; settings_.frames == 0 || animation_.frames < settings_.frames;) {
      context_.timeline.begin(Work::wait, "for the next frame");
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
    result.launches = animation_.launches();
    result.message =
        fmt::format("{}, {:.0f} a second; {:.0f} a second without the time for {}", counted(animation_.frames, "frame"),
                    frames / seconds, frames / (seconds - output_seconds_),
                    screen_ != nullptr ? "OpenGL and PNG files" : "PNG files");
  }

 private:
  void open_screen() {
    const unsigned texture = screen_->open(animation_.layout().shape()[1], animation_.layout().shape()[0]);
    std::string why_not = context_.session.not_sharing;
    if (animation_.lies_in_a_buffer()) why_not = "the image lies in a buffer";
    try {
      if (why_not.empty())
        shared_.emplace(context_.session.device, texture, animation_.layout(), animation_.is_image());
    } catch (...) {
      why_not = as_error(std::current_exception()).what();
    }
    if (context_.request.settings.verbose) {
      fmt::print(stderr, "{}\n",
                 shared_ ? "frames are shared with OpenGL (cl_khr_gl_sharing)"
                         : "frames are copied through the host: " + why_not);
    }
  }

  void deliver() {
    context_.timeline.begin(Work::save, "a frame");
    if (shared_) shared_->paint(animation_.memory());
    const bool records = !settings_.record.empty();
    const std::vector<uint8_t> pixels =
        records || !shared_ ? draw(animation_.layout(), animation_.contents().all()) : std::vector<uint8_t>();
    const double start = now();
    if (screen_ != nullptr && !shared_) screen_->upload(pixels);
    if (screen_ != nullptr) screen_->present();
    if (records) {
      write_data(fmt::format("{}/{:05}.png", settings_.record, animation_.frames - 1),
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

  const Context& context_;
  const ViewSettings& settings_;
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

void view_case(const Context& context, Screen* screen, Result& result) { Viewer(context, screen).run(result); }

}  // namespace clrun
