#include <cstdlib>
#include <system_error>

#include "core/base/clock.hpp"
#include "worker/parent/home_files.hpp"
#include "worker/parent/parent_process.hpp"

namespace clrun {
namespace {

class FarParent : public ParentProcess, public Home {
 public:
  std::optional<Request> next_request() override {
    std::optional<Request> request = ParentProcess::next_request();
    if (request) files_.start_case(unpack<Parcel>(from_home()), request->uses_cache);
    return request;
  }

  void tell(const Activity& activity) override {
    if (activity.since != told_.since) seconds_paused_ = 0;
    told_ = activity;
    tell_relay();
  }

  void forget_files() override { files_.forget_look_ups(); }

  FileFacts facts_of(const std::string& path) override { return files_.look_up(Kind::facts, path).facts; }

  std::string real_path(const std::string& path) override { return files_.look_up(Kind::real_path, path).whole_path; }

  uint64_t digest_of_file(const std::string& path) override { return files_.look_up(Kind::digest, path).digest; }

  Descriptor open(const std::string& path) override {
    const LookUp file = files_.look_up(Kind::contents, path);
    if (file.error != 0) throw std::system_error(file.error, std::generic_category(), path);
    const Pause pause(*this);
    return file.facts.is_folder ? files_.open_folder(file.whole_path) : files_.open_file(file);
  }

  void replace(const std::string& path, FileParts parts) override {
    forget_files();
    const Descriptor file = file_of(parts);
    ask(Errand::write, path, {&file});
  }

  void make_folder(const std::string& path) override {
    forget_files();
    ask(Errand::make_folder, path, {});
  }

  void hand_back(const std::string& buffer, FileParts parts) override {
    const Descriptor file = file_of(parts);
    ask(Errand::hand_back, buffer, {&file});
  }

  Descriptor reach_caller() override { throw std::logic_error("internal error: a caller is reached by errands"); }

  std::string ask(Errand errand, std::string bytes, const FileList& files) override {
    const Pause pause(*this);
    ErrandEnd end([&](const std::string& message) { send_message(channel(), errand_mark + message); },
                  [&] { return from_home(); });
    end.send({errand, std::move(bytes)}, files);
    if (is_unanswered(errand)) return "";
    auto answer = unpack<ErrandNote>(from_home());
    end.receive_files(answer, files);
    if (answer.status) throw Error(*answer.status, answer.bytes, answer.findings);
    if (answer.error != 0) throw std::system_error(answer.error, std::generic_category(), answer.bytes);
    return std::move(answer.bytes);
  }

 private:
  using Kind = LookUp::Kind;

  /// Stops the clock of the present work, since a slow connection is no fault of the case's.
  class Pause {
   public:
    explicit Pause(FarParent& parent) : parent_(parent), was_paused_(std::exchange(parent.is_paused_, true)) {
      parent.tell_relay();
    }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() {
      if (was_paused_) return;
      parent_.is_paused_ = false;
      parent_.seconds_paused_ += now() - start_;
      parent_.tell_relay();
    }

   private:
    FarParent& parent_;
    bool was_paused_;
    double start_ = now();
  };

  void tell_relay() {
    Activity activity = told_;
    activity.deadline = is_paused_ || told_.deadline == 0 ? 0 : told_.deadline + seconds_paused_;
    ParentProcess::tell(activity);
  }

  static Descriptor file_of(FileParts parts) {
    Descriptor file = memory_file();
    fill_draft(file, parts);
    return file;
  }

  std::string from_home() {
    std::optional<Message> message = receive_message(channel());
    // With the relay gone, there is nobody to tell.
    if (!message) std::_Exit(0);
    return std::move(message->bytes);
  }

  HomeFiles files_{*this};
  Activity told_;
  bool is_paused_ = false;
  double seconds_paused_ = 0;  ///< In the present piece of work.
};

}  // namespace

std::unique_ptr<Parent> far_parent() { return std::make_unique<FarParent>(); }

}  // namespace clrun
