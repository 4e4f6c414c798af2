#include <map>
#include <system_error>

#include "worker/parent/parent_process.hpp"

namespace clrun {
namespace {

class LocalParent : public ParentProcess {
 public:
  void forget_files() override { known_.clear(); }

  FileFacts facts_of(const std::string& path) override { return look_up(Kind::facts_of, path).facts; }

  std::string real_path(const std::string& path) override { return look_up(Kind::real_path, path).path; }

  Descriptor open(const std::string& path) override { return call(Kind::open, path).second; }

  void replace(const std::string& path, FileParts parts) override {
    forget_files();
    fill_draft(call(Kind::start_draft, path).second, parts);
    call(Kind::put_draft_in_place, path);
  }

  void make_folder(const std::string& path) override {
    forget_files();
    call(Kind::make_folder, path);
  }

  void hand_back(const std::string& buffer, FileParts parts) override {
    fill_draft(call(Kind::hand_back, buffer).second, parts);
  }

  Descriptor reach_caller() override { return call(Kind::reach_caller, "").second; }

 private:
  using Kind = DiskCall::Kind;

  std::pair<DiskAnswer, Descriptor> call(Kind kind, const std::string& path) {
    send_message(channel(), disk_call_mark + pack(DiskCall{kind, path}));
    std::optional<Message> message = receive_message(channel());
    if (!message) throw std::system_error(std::make_error_code(std::errc::broken_pipe), path);
    const auto answer = unpack<DiskAnswer>(message->bytes);
    if (answer.error != 0) throw std::system_error(answer.error, std::generic_category(), path);
    return {answer, std::move(message->file)};
  }

  /// A search for headers asks the same many times.
  const DiskAnswer& look_up(Kind kind, const std::string& path) {
    const auto known = known_.find({kind, path});
    return known != known_.end() ? known->second : known_[{kind, path}] = call(kind, path).first;
  }

  std::map<std::pair<Kind, std::string>, DiskAnswer> known_;
};

}  // namespace

std::unique_ptr<Parent> local_parent() { return std::make_unique<LocalParent>(); }

}  // namespace clrun
