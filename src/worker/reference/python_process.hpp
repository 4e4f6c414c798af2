#pragma once

#include <optional>

#include "core/platform/descriptor.hpp"
#include "core/platform/process.hpp"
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

  virtual Json ask(JsonValue request, double seconds) = 0;
};

/// The one that has called clrun. If it takes too long, it is the worker that is ended.
class CallersPython : public PythonServer {
 public:
  explicit CallersPython(Descriptor channel) : channel_(std::move(channel)) {}
  Json ask(JsonValue request, double seconds) override;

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
  Json ask(JsonValue request, double seconds) override;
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
