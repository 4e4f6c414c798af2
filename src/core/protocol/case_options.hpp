#pragma once

#include <optional>

#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// Where references are computed.
enum class CheckOn { quickest, host, device };

/// How much of a case runs again as a checked copy.
enum class Sanitize { sample, all, none };

/// What --against names: the same job, in another way.
struct Against {
  std::string kind;  ///< "git", "device", "host" or "options"; empty for none.
  std::string value;

  [[nodiscard]] std::string text() const { return kind.empty() ? "" : kind + ":" + value; }
  // A host may have a device after it, as in "board,gpu".
  [[nodiscard]] std::string host() const { return kind == "host" ? value.substr(0, value.find(',')) : ""; }
  [[nodiscard]] std::string device() const {
    return kind == "device" ? value : kind == "host" ? value.substr(std::min(host().size() + 1, value.size())) : "";
  }
};

/// The options that say how a job is run, and so can change its verdict.
struct CaseOptions {
  std::string device = {};
  Settings set = {};
  Strings compiler_words = {};  ///< For every program: from -D, -I and --options.
  Against against = {};
  std::optional<uint64_t> seed = {};
  std::optional<double> timeout = {};
  std::vector<size_t> local = {};  ///< Replaces the local size of every launch.
  Settings limits = {};            ///< See DeviceLimits. They go over the job's.
  bool edges = false;
  bool validate = false;
  Sanitize sanitize = Sanitize::sample;
  bool guards = true;
  bool fast_math = true;  ///< If not, those options are taken out of every program.
  CheckOn check_on = CheckOn::quickest;
};

/// As they are typed, and quoted for a shell. It gives the command that repeats a case, and the keys of caches.
std::string words_for(const CaseOptions& options);

}  // namespace clrun
