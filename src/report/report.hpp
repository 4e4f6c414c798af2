#pragma once

#include "core/protocol/variant.hpp"
#include "report/result.hpp"

namespace clrun {

/// The tuning of one job on one kind of device.
struct Tuning {
  std::string job;
  std::string device;
  std::string host;
  Settings size;    ///< The params of a case of the sweep; empty for the job's own.
  Settings params;  ///< The best, or the job's own if that is no better; empty if no variant passed.
  double seconds = 0;
  double own_seconds = 0;  ///< With the job's own params; 0 if they did not pass, and `seconds` if they stay.
  double flops = 0;
  double bytes = 0;
  std::string options;        ///< What to add to a command line to get the best.
  std::vector<Variant> ties;  ///< Finalists that could not be told from the best.
  size_t space = 0;
  size_t resumed = 0;  ///< Variants that an earlier run had measured.
  double search_seconds = 0;
  std::vector<Variant> variants;
};

/// Everything that one command found.
struct Report {
  static constexpr uint64_t current_version = 1;

  uint64_t version = current_version;
  std::vector<Result> results;
  std::vector<Tuning> best;
  size_t shard = 0;  ///< From 1; with `shards`, the part of a suite that this is.
  size_t shards = 0;
  std::string suite;  ///< Tells shards of the same cases from those of others.
  bool interrupted = false;
  Strings unfinished;  ///< The cases that an interruption left without a result, as far as they were known.
};

}  // namespace clrun
