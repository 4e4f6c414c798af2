#pragma once

#include <set>

#include "source/widened/widened_copy.hpp"
#include "source/widened/widener.hpp"

namespace clrun::widened {

/// knobs.hpp and hooks.cl.
std::string_view hooks_text();

/// Makes the probing copy: each constant, and the result of each operation that rounds, goes through a hook.
class Prober : public Widener {
 public:
  explicit Prober(const ReadProgram& program);

  ProbingCopy probing_copy();

 private:
  std::string function(const Node& node, size_t start) override;
  std::string expression(const Node& node) override;
  std::string constant(const Node& node) override;
  std::string stored_half(const Node& value) override;

  std::string arithmetic(const Node& node);
  /// One hook, at the latest site.
  std::string hooked(const std::string& text, const tree::Type& type, int what, int bits);
  /// A hook at a new site.
  std::string rounded(const std::string& text, const Node& node, int what, int bits);

  std::vector<size_t> sites_;
  std::set<std::string> lanes_;  ///< For which hooks are needed.
  bool has_long_table_ = false;
  bool must_be_constant_ = false;
};

}  // namespace clrun::widened
