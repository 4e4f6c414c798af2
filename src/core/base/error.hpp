#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clrun {

/// How a case ended.
enum class Status {
  passed,
  ran,  ///< It was asked only for output, and has no check.
  skipped,
  inconclusive,  ///< Nothing is wrong, but the job has not shown that the kernel is right.
  failed,
  invalid,
  build_error,
  crashed,
  timeout,
  error,
  no_device,
};

/// Whether its kernels ran to their end and did all that was asked of them.
constexpr bool has_succeeded(Status status) { return status == Status::passed || status == Status::ran; }
constexpr bool is_failure(Status status) {
  return !has_succeeded(status) && status != Status::skipped && status != Status::inconclusive;
}

std::string_view name_of(Status status);
Status status_named(std::string_view name);
int exit_code_of(Status status);

/// A place in a file, as an editor counts it. With no file, it is the command line or no place at all.
struct FilePlace {
  std::string file;
  size_t line = 1;
  size_t column = 1;

  /// "file:line:column"
  [[nodiscard]] std::string text() const;
  bool operator==(const FilePlace&) const = default;
};

/// A part of a message that is about one place: a refusal, an error in a build log, a finding of the sanitizer.
struct Finding {
  FilePlace place;
  std::string text;
};

/// Ends a case, or the whole command, with a message written for the user.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message, std::vector<Finding> findings = {})
      : std::runtime_error(message), status_(status), findings_(std::move(findings)) {}
  /// "file:line:column: cause"
  Error(Status status, const FilePlace& place, std::string_view cause);

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  /// The same, with one more line at its end.
  [[nodiscard]] Error followed_by(std::string_view line) const;

 private:
  Status status_;
  std::vector<Finding> findings_;
};

template <class... Args>
[[noreturn]] void raise(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

/// States what the code around it relies on. If that is not so, the fault is clrun's own.
inline void invariant(bool holds, const char* what) {
  if (!holds) throw std::logic_error(fmt::format("internal error: expected that {}", what));
}

/// Refuses what has not been ported to this system.
void require_ported(bool is_ported, std::string_view what);

/// Refuses bad input that has no place in a file, or whose place the caller adds.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  raise(Status::invalid, format, std::forward<Args>(args)...);
}

}  // namespace clrun
