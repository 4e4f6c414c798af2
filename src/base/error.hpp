#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace clrun {

/// How a case ended.
enum class Status { passed, skipped, failed, invalid, build_error, crashed, timeout, error, no_device };

std::string_view name_of(Status status);
Status status_named(std::string_view name);
int exit_code_of(Status status);

/// Ends a case, or the whole command, with a message written for the user.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

template <class... Args>
[[noreturn]] void raise(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

/// States what the code around it relies on. If that is not so, the fault is clrun's own.
inline void invariant(bool holds, const char* what) {
  if (!holds) throw std::logic_error(fmt::format("internal error: expected that {}", what));
}

/// Refuses bad input that has no place in a file, or whose place the caller adds.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  raise(Status::invalid, format, std::forward<Args>(args)...);
}

}  // namespace clrun
