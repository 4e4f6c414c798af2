#pragma once

#include <map>

#include "worker/build/build_cache.hpp"
#include "worker/parent/timeline.hpp"

namespace clrun {

struct BuildOptions {
  bool fast_math = true;  ///< If not, those options are taken out.
  bool doubles = true;    ///< If not, programs are built as for a device that has none.
  bool uses_cache = true;
  bool is_verbose = false;  ///< The log is to tell of registers.
  MutantEdits mutant;
};

/// Builds the programs of one run of a case.
class Builder {
 public:
  Builder(const Job& job, BuildOptions options, BuildCache& builds, Timeline& timeline)
      : job_(job), options_(std::move(options)), builds_(builds), timeline_(timeline) {}

  std::shared_ptr<UserProgram> build(const BuildSpec& spec, const Constants& constants);
  /// See BuildCache::start().
  std::shared_ptr<UserProgram> start(const BuildSpec& spec, const Constants& constants);

  /// The program for each spec and its defines. Sources are read only for what is not here.
  using Built = std::map<std::pair<const BuildSpec*, std::string>, std::shared_ptr<UserProgram>>;
  Built built;
  /// Those that have been built for this run, and every file that they may have read or failed on.
  std::vector<std::shared_ptr<UserProgram>> programs;
  Strings files;

 private:
  [[nodiscard]] Source read_module(const BuildSpec& spec, const Scope& scope) const;
  [[nodiscard]] Source assemble(const BuildSpec& spec, const Constants& constants, bool is_linked = false) const;
  [[nodiscard]] std::string options_for(const BuildSpec& spec) const;
  [[nodiscard]] BuildSettings settings_for(const BuildSpec& spec) const;

  const Job& job_;
  BuildOptions options_;
  BuildCache& builds_;
  Timeline& timeline_;
};

}  // namespace clrun
