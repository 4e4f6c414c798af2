#pragma once

#include <optional>

#include "core/platform/descriptor.hpp"
#include "core/platform/process.hpp"
#include "core/protocol/errands.hpp"
#include "core/protocol/json_value.hpp"
#include "job/read/json.hpp"

namespace clrun {

/// The text of the Python package's _reference_server.py.
std::string_view python_server();

/// An interpreter that runs that code.
class PythonServer {
 public:
  PythonServer() = default;
  PythonServer(const PythonServer&) = delete;
  PythonServer& operator=(const PythonServer&) = delete;
  virtual ~PythonServer() = default;

  /// A call of the function has two `files`: what the buffers start with, and room for its results.
  Json ask(const JsonValue& request, double seconds, const FileList& files = {});
  /// The reply as text.
  virtual std::string reply_to(JsonValue request, double seconds, const FileList& files) = 0;
};

/// For a worker on a host, whichever serves the job at home.
class PythonAtHome : public PythonServer {
 public:
  explicit PythonAtHome(Home& home) : home_(home) {}
  std::string reply_to(JsonValue request, double seconds, const FileList& files) override;

 private:
  Home& home_;
};

/// The one that has called clrun. If it takes too long, it is the worker that is ended.
class CallersPython : public PythonServer {
 public:
  explicit CallersPython(Descriptor channel) : channel_(std::move(channel)) {}
  std::string reply_to(JsonValue request, double seconds, const FileList& files) override;

 private:
  Descriptor channel_;
};

/// The one that a worker starts for the references that jobs name.
class PythonProcess : public PythonServer {
 public:
  /// Starts it for a project, and does not wait. One that has served another project is replaced, so no module is ever
  /// left over. A failure shows in ask().
  void start_for(const std::string& project);
  /// If the interpreter ends before it replies, the error has its last words.
  std::string reply_to(JsonValue request, double seconds, const FileList& files) override;
  /// Whether there is one that can serve.
  bool works(double seconds);

 private:
  void start();
  [[noreturn]] void report_loss(double seconds);

  std::string project_;
  std::string program_;
  std::string why_not_started_;
  Descriptor channel_, errors_;
  std::optional<ChildProcess> process_;
  bool has_replied_ = false;
};

}  // namespace clrun
