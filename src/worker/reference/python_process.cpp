#include "worker/reference/python_process.hpp"

#include <system_error>

#include "core/base/environment.hpp"
#include "core/platform/channel.hpp"

namespace clrun {
namespace {

std::optional<Message> exchange_with(const Descriptor& channel, JsonValue request, const FileList& files) {
  if (!files.empty())
    request.update({{"starts", path_for_others(*files.at(0))}, {"results", path_for_others(*files.at(1))}});
  send_message(channel, json_line(request));
  return receive_message(channel);
}

}  // namespace

Json PythonServer::ask(const JsonValue& request, double seconds, const FileList& files) {
  return parse_json(std::make_shared<const TextFile>("Python", reply_to(request, seconds, files)));
}

std::string PythonAtHome::reply_to(JsonValue request, double /*seconds*/, const FileList& files) {
  return home_.ask(Errand::ask_python, json_line(request), files);
}

std::string CallersPython::reply_to(JsonValue request, double /*seconds*/, const FileList& files) {
  const std::optional<Message> reply = exchange_with(channel_, std::move(request), files);
  if (!reply) raise(Status::error, "the program that has called clrun is gone");
  return reply->bytes;
}

void PythonProcess::start_for(const std::string& project) {
  if (!project_.empty() && project_ != project) process_.reset();
  project_ = project;
  start();
}

void PythonProcess::start() {
  if (process_) return;
  program_ = environment("CLRUN_PYTHON");
  if (program_.empty()) program_ = is_windows ? "python" : "python3";
  Ends channel = open_channel();
  errors_ = memory_file();
  has_replied_ = false;
  try {
    // With -c, Python would take modules from the working folder for its own.
    process_.emplace(
        Strings{program_, "-B", "-c", "import sys; sys.path = list(filter(None, sys.path)); exec(sys.argv[1])",
                std::string(python_server())},
        ProcessSetup{.errors = &errors_, .handles = {&channel.given}, .joins_group = true});
    channel_ = std::move(channel.kept);
  } catch (const std::system_error& error) {
    why_not_started_ = error.what();
  }
}

std::string PythonProcess::reply_to(JsonValue request, double seconds, const FileList& files) {
  start();
  if (!process_) raise(Status::error, "{}; CLRUN_PYTHON names the interpreter", why_not_started_);
  request["seconds"] = std::min(seconds, 1e6);
  const std::optional<Message> reply = exchange_with(channel_, std::move(request), files);
  if (!reply) report_loss(seconds);
  has_replied_ = true;
  return reply->bytes;
}

bool PythonProcess::works(double seconds) {
  try {
    if (!has_replied_) ask({{"ping", true}}, seconds);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void PythonProcess::report_loss(double seconds) {
  const Ending ending = process_->wait(1).value_or(Ending{Ending::Kind::exit, "its connection closed"});
  process_.reset();
  const std::string errors = contents_of(errors_);
  // The frames of the server are of no use to anyone.
  Strings lines;
  for (const std::string_view line : split(errors, '\n')) {
    if (!line.starts_with(R"(  File "<string>")") && !line.starts_with("Extension modules")) lines.emplace_back(line);
  }
  const std::string said = last_words_of(join(lines, "\n"));
  if (errors.find("Timeout (") != std::string::npos)
    raise(Status::timeout, "it timed out after {}; --timeout sets the limit\n{}", seconds_text(seconds), said);
  if (ending.kind != Ending::Kind::exit) raise(Status::crashed, "Python crashed with {}\n{}", ending.cause, said);
  raise(
      Status::error, "{} ended with {}{}\n{}", program_, ending.cause,
      has_replied_ ? "" : "; a reference needs Python 3.9 or later with NumPy, and CLRUN_PYTHON names the interpreter",
      said);
}

}  // namespace clrun
