#pragma once

#include <map>
#include <set>

#include "source/tree/tree.hpp"

namespace clrun::checked {

bool is_atomic(const tree::Node& node);

/// Plain accesses that are meant to meet atomics, since OpenCL 1.2 has no atomic load or store:
///
///     old = *p; ... atomic_cmpxchg(p, old, ...)       the read that starts a compare-and-swap loop
///     if (v > *best) atomic_max(best, v);             a test that saves an atomic
///     while (*volatile_flag == 0) {}                  a wait
///     *volatile_lock = 0;                             the release of a lock that an exchange has taken
class Idioms {
 public:
  using Node = tree::Node;

  /// `functions` are by Node::declaration.
  explicit Idioms(const std::map<size_t, const Node*>& functions);

  /// For an lvalue that is read.
  [[nodiscard]] bool tolerates_atomics(const Node& lvalue) const { return tolerant_.contains(&lvalue); }
  [[nodiscard]] bool waits_on(const Node& lvalue) const { return awaited_.contains(&lvalue); }
  [[nodiscard]] bool may_release(const Node& assignment) const;

  bool has_atomics = false;
  /// Some loop may go on until another work-group has done something.
  bool may_wait = false;

 private:
  /// Whether a node calls an atomic with one of `words` in its name, or a function that does.
  [[nodiscard]] bool calls(const Node& node, const Strings& words, size_t depth = 0) const;
  /// The end of the last such call in a function, or of a loop around it.
  [[nodiscard]] size_t end_of_last(const Node& function, const Strings& words) const;
  void search(const Node& function);

  const std::map<size_t, const Node*>& functions_;
  std::set<const Node*> tolerant_;
  std::set<const Node*> awaited_;
  bool has_exchanges_ = false;
};

}  // namespace clrun::checked
