#pragma once

#include "source/widened/widened_copy.hpp"
#include "worker/build/build_cache.hpp"

namespace clrun {

/// One kernel of a program, and its copies in double. Each part is made when it is first asked for.
class WidenedKernel {
 public:
  /// If there can be no copy, an Error says why.
  WidenedKernel(std::shared_ptr<UserProgram> program, const std::string& name, bool uses_cache);

  /// The plain copy or the probing one, on the device of `builds`.
  std::shared_ptr<UserProgram> built(bool probes, BuildCache& builds, const Job& job, bool uses_cache);

  /// How many operations the probing copy has.
  size_t sites() { return probing().sites.size(); }
  /// Where the user wrote one of them, with that line.
  std::string site(size_t number);

  const std::shared_ptr<UserProgram> original;
  const ReadProgram& read;
  const widened::Survey survey;

 private:
  const widened::ProbingCopy& probing();

  std::optional<widened::ProbingCopy> probing_;
  std::map<std::pair<const BuildCache*, bool>, std::shared_ptr<UserProgram>> built_;
};

}  // namespace clrun
