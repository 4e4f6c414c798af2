#include "worker/remote/remote_worker.hpp"

#include <cstring>
#include <system_error>

#include "core/base/clock.hpp"
#include "core/protocol/wire.hpp"
#include "core/protocol/worker_link.hpp"
#include "worker/device/device.hpp"
#include "worker/remote/errand_server.hpp"

namespace clrun {

RemoteWorker::RemoteWorker(std::string host, Parent& parent)
    : host_(std::move(host)), parent_(parent), errands_(std::make_unique<ErrandServer>(parent)) {}

RemoteWorker::~RemoteWorker() = default;

Reply RemoteWorker::answer(const Request& request, const OwnErrands& own) {
  Reply reply;
  try {
    reply = connect_and_ask(request, own);
  } catch (const LinkFailure& failure) {
    connection_.reset();
    reply.link_trouble = failure.trouble;
    reply.outcome.end_with(Error(Status::error, failure.message));
  } catch (const std::exception&) {
    // There is no telling how far the host has got.
    connection_.reset();
    reply.outcome.end_with(as_error(std::current_exception()));
  }
  if (std::exchange(reply.replace_worker, false)) errands_->note_new_worker();
  // The relay sees to those.
  reply.has_chores = false;
  reply.outcome.host = host_;
  for (DeviceInfo& device : reply.devices) device.host = host_;
  if (reply.outcome.status == Status::no_device) reply.outcome.message.insert(0, host_ + ": ");
  if (errands_->may_lack_headers())
    reply.outcome.warnings.emplace_back("a header whose name clrun cannot work out is not sent to a host");
  return reply;
}

Reply RemoteWorker::connect_and_ask(const Request& request, const OwnErrands& own) {
  activity_ = {};
  activity_.begin(Work::wait, "for " + host_, 0);
  tell_parent();
  try {
    if (connection_) return ask(request, own);
  } catch (const LinkFailure&) {
    // One that was lost between two cases costs neither.
    if (has_heard_) throw;
  }
  connection_.reset();
  log_in(request.origin.round);
  errands_->note_new_worker();
  return ask(request, own);
}

void RemoteWorker::log_in(uint64_t round) {
  // Each try may take long, so the cases that follow a failure at once share it.
  constexpr double seconds_between_tries = 5;
  if (failed_login_ && failed_login_->round == round && now() < failed_login_->time + seconds_between_tries)
    throw LinkFailure(failed_login_->failure);
  try {
    connection_ = std::make_unique<SshConnection>(host_);
  } catch (const LinkFailure& failure) {
    failed_login_ = {round, now(), failure};
    throw;
  }
}

Reply RemoteWorker::ask(const Request& request, const OwnErrands& own) {
  has_heard_ = false;
  const Parcel parcel = errands_->start_case(request);
  connection_->send(request_mark + pack(request));
  connection_->send(errand_mark + pack(parcel));
  try {
    for (;;) do_errand(unpack<ErrandNote>(next_message()), own);
  } catch (Reply& reply) {
    return std::move(reply);
  }
}

std::string RemoteWorker::next_message() {
  for (;;) {
    const std::string message = connection_->receive();
    // A sign of life may be from before this case.
    has_heard_ |= !message.empty();
    if (message.starts_with(errand_mark)) return message.substr(1);
    if (message.starts_with(reply_mark)) throw unpack<Reply>(message.substr(1));
    if (!message.starts_with(activity_mark) || message.size() != 1 + sizeof activity_) continue;
    std::memcpy(&activity_, &message[1], sizeof activity_);
    activity_.since = now();
    tell_parent();
  }
}

void RemoteWorker::tell_parent() {
  // The deadline is the relay's to keep.
  activity_.deadline = 0;
  activity_.holds_gpu = false;
  parent_.tell(activity_);
}

void RemoteWorker::do_errand(const ErrandNote& note, const OwnErrands& own) {
  ErrandEnd end([&](const std::string& message) { connection_->send(errand_mark + message); },
                [&] { return next_message(); });
  std::vector<Descriptor> files;
  while (files.size() < note.file_sizes.size()) files.push_back(memory_file());
  end.receive_files(note, list_of(files));
  ErrandNote answer{note.errand, ""};
  try {
    std::optional<std::string> bytes = own ? own(note, files) : std::nullopt;
    answer.bytes = bytes ? std::move(*bytes) : errands_->answer(note, files);
  } catch (const std::exception& exception) {
    if (is_unanswered(note.errand)) throw;
    const Error error = as_error(std::current_exception());
    const auto* of_system = dynamic_cast<const std::system_error*>(&exception);
    answer = of_system != nullptr ? ErrandNote{note.errand, "", {}, {}, {}, of_system->code().value()}
                                  : ErrandNote{note.errand, error.what(), {}, error.status(), error.findings()};
    files.clear();
  }
  tell_parent();
  if (!is_unanswered(note.errand)) end.send(std::move(answer), list_of(files));
}

void serve_as_deputy(Parent& parent, const std::string& host) {
  become_expendable();
  RemoteWorker worker(host, parent);
  while (const std::optional<Request> request = parent.next_request()) parent.reply(worker.answer(*request));
}

}  // namespace clrun
