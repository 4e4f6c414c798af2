#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>

#else
#define CATCH_CONFIG_DISABLE_MATCHERS
#include <catch2/catch.hpp>
#endif

#include <functional>
#include <map>
#include <string>

#include "core/protocol/case_outcome.hpp"
#include "job/job.hpp"

/// Checks that a text holds another, and shows the text if not.
#define CHECK_SAYS(text, part) CHECK(::clrun::test::unless_it_says(text, part).empty())

namespace clrun {
struct BackEnds;
}

namespace clrun::test {

/// Empty if `text` holds `part`. Otherwise the text is logged for the failure that follows.
std::string unless_it_says(const std::string& text, std::string_view part);

/// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// Parses and checks the text of a job called job.json.
Job job_from(const std::string& text);

/// A job's buffers on the host, with no device. A buffer called x_after stands for what a kernel left in x.
class Host {
 public:
  /// `buffers` are the members of "buffers", and `more` any further members of the job.
  explicit Host(const std::string& buffers = "", const std::string& more = "", uint64_t seed = 0);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() = default;

  /// The value of an expression as text, or the message that refuses it.
  [[nodiscard]] std::string value(const std::string& expression) const;
  [[nodiscard]] std::vector<double> values(const std::string& buffer) const;
  /// `more` are further members of the check.
  [[nodiscard]] CheckResult check(const std::string& that, const std::string& more = "", const Shape& local = {}) const;
  /// Sets x_after to what a kernel that is written in C++ computes for each value.
  void compute(const std::string& buffer, const std::function<double(size_t)>& kernel);

  BackEnds* back_ends = nullptr;  ///< For check().

 private:
  Job job_;
  Scope scope_;
  std::map<std::string, ContentsPtr> contents_;
};

/// A folder that is removed with all in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;  // NOLINT(*-use-nodiscard)

  std::string path;
};

}  // namespace clrun::test
