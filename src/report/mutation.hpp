#pragma once

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {

/// What can become of a mutant.
namespace fates {
constexpr const char* caught = "caught";
constexpr const char* survived = "survived";
constexpr const char* race = "race";  ///< It has survived, only a race could show it, and none could be looked for.
constexpr const char* exempt = "exempt";
constexpr const char* invalid = "invalid";  ///< It does not build, or could not be judged.
constexpr const char* untried = "untried";
}  // namespace fates

/// A program with one fault.
struct Mutant {
  size_t number = 0;  ///< From 1, among all of its job.
  std::string kind;
  FilePlace place, end;  ///< Of what `replacement` replaces.
  std::string replacement;
  std::string before, after;  ///< The lines there.
  std::string outcome = fates::untried;

  // If it is caught.
  std::string caught_in;  ///< The name of the case.
  Status status = Status::passed;
  bool needs_sanitizer = false;
  std::string reason;  ///< Also if it is invalid.

  // If it has survived.
  std::string reached;  ///< "yes" or "no"; empty if that is not known.
  std::string hint;

  [[nodiscard]] bool lives() const { return outcome == fates::survived || outcome == fates::race; }
};

struct MutatedFile {
  std::string name;
  std::string text;
  bool operator==(const MutatedFile&) const = default;
};

/// What --mutate has found of one job.
struct Mutation {
  size_t found = 0;             ///< How many mutants it has.
  std::vector<Mutant> mutants;  ///< All of them, unless a shard or --mutant has left some to others.
  std::vector<MutatedFile> files;
  double score =
      -1;  ///< The part that is caught, of those that are caught or have survived; negative if there is none.
  double least_score = 0;
  size_t batches = 0;  ///< The programs that were built with mutants in them.

  [[nodiscard]] size_t count(std::string_view outcome) const {
    return static_cast<size_t>(std::ranges::count(mutants, outcome, &Mutant::outcome));
  }
};

}  // namespace clrun
