#pragma once

#include <map>
#include <optional>
#include <set>

#include "source/tree/tree.hpp"

namespace clrun::checked {

/// Where the items of a work-group may part ways ahead of a barrier. A driver may crash or hang if they do, so in the
/// checked copy they vote there, and then stay together.
class GroupFlow {
 public:
  using Node = tree::Node;
  using Kind = Node::Kind;

  /// A jump that only some items may take, and that may lead them past a barrier.
  struct Exit {
    const Node* jump;
    const Node* scope;  ///< The loop, the switch or the function that has that barrier.
  };

  /// A case of a switch.
  struct Entry {
    std::optional<int64_t> value;  ///< None for the default.
    size_t barrier = 0;            ///< Where the first statement with one is that the case leads to, if it does.
  };

  /// `functions` are by Node::declaration.
  explicit GroupFlow(const std::map<size_t, const Node*>& functions);

  /// Or anything else that all of a group must reach, in a function that it calls too.
  [[nodiscard]] bool has_barrier(const Node& node) const { return with_barrier_.contains(&node); }
  [[nodiscard]] bool may_differ(const Node& expression) const;
  /// One that only some items may take, after the last barrier of its function.
  [[nodiscard]] bool is_late_return(const Node& node) const { return late_returns_.contains(&node); }
  [[nodiscard]] std::vector<Entry> entries_of(const Node& selection) const;
  /// Those that leave a statement which has no barrier, and is part of one that has.
  [[nodiscard]] std::vector<Exit> exits_from(const Node& statement) const;

 private:
  bool find_barriers(const Node& node);
  /// With `is_parted`, only some items may be here.
  void follow(const Node& node, bool is_parted);
  void follow_jump(const Node& jump, bool is_parted);
  /// Null if the jump leads past no barrier.
  [[nodiscard]] const Node* scope_of(const Node& jump) const;

  const std::map<size_t, const Node*>& functions_;
  std::set<const Node*> searched_;
  std::set<const Node*> with_barrier_;
  std::set<const Node*> late_returns_;
  std::set<size_t> differing_;  ///< Variables and the results of functions.
  std::map<const Node*, std::map<size_t, Exit>> exits_;
  std::vector<const Node*> path_;  ///< From the function to the node that is being followed.
  size_t partings_ = 0;            ///< Jumps so far that only some items take, with no vote.
};

}  // namespace clrun::checked
