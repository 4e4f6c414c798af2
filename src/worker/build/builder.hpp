#pragma once

#include <map>

#include "worker/launch/context.hpp"

namespace clrun {

/// Builds the programs of one run of a case.
class Builder {
 public:
  explicit Builder(const Context& context) : context_(context) {}

  std::shared_ptr<UserProgram> build(const BuildSpec& spec, const Constants& constants);

  /// The program for each spec and its defines. Sources are read only for what is not here.
  using Built = std::map<std::pair<const BuildSpec*, std::string>, std::shared_ptr<UserProgram>>;
  Built built;
  /// Those that have been built for this run, and every file that they may have read or failed on.
  std::vector<std::shared_ptr<UserProgram>> programs;
  Strings files;

 private:
  [[nodiscard]] Source read_module(const BuildSpec& spec, const Scope& scope) const;
  [[nodiscard]] Source assemble(const BuildSpec& spec, const Constants& constants, bool is_linked = false) const;
  /// The options to try, in turn.
  [[nodiscard]] Strings options_for(const BuildSpec& spec) const;
  [[nodiscard]] std::shared_ptr<UserProgram> compile(const Source& source, const Strings& choices) const;

  const Context& context_;
};

}  // namespace clrun
