#include "expr/plan/key_classes.hpp"

#include <algorithm>

namespace clrun {
namespace {

constexpr size_t most_tests = 6;
constexpr size_t most_tries = 256;

class Classifier {
 public:
  Classifier(Graph& graph, const Terms& terms) : graph_(graph), terms_(terms) {}

  /// Adds the classes within `so_far`, whose tests have used the first `level` keys.
  bool split(const KeyClass& so_far, size_t level) {
    const std::vector<KeyTest> open = tests_in(so_far.weight);
    if (open.empty()) found.classes.push_back(so_far);
    if (open.empty() || so_far.tests.size() == most_tests || ++tries_ > most_tries) return open.empty();
    const Ref latest = level == 0 ? nullptr : found.keys[level - 1];
    if (const auto same = std::ranges::find(open, latest, &KeyTest::key); same != open.end())
      return split_by(*same, so_far, level);
    if (latest != nullptr && !so_far.pins(latest)) return false;

    const KeyClasses before = found;
    for (const KeyTest& test : open) {
      if (level == found.keys.size()) found.keys.push_back(test.key);
      if (test.key == found.keys[level] && split_by(test, so_far, level + 1)) return true;
      found = before;
    }
    return false;
  }

  KeyClasses found;

 private:
  [[nodiscard]] std::optional<KeyTest> as_test(Ref node) const {
    if (!node->is(Role::less) && !node->is(Role::less_equal) && !node->is(Role::equal) && !node->is(Role::not_equal))
      return std::nullopt;
    const bool key_first = terms_.is_of_a_term(node->left());
    const Ref key = key_first ? node->left() : node->right();
    const Ref query = key_first ? node->right() : node->left();
    const auto is_the_elements = [&](Ref variable) { return !key->depends_on(variable); };
    if (!terms_.is_of_a_term(key) || terms_.is_of_a_term(query) || std::ranges::none_of(query->free, is_the_elements))
      return std::nullopt;
    return KeyTest{key, query, Ordering::less, Ordering::less};
  }

  /// Those inside another reduction or a loop are its own business.
  [[nodiscard]] std::vector<KeyTest> tests_in(Ref body) const {
    std::vector<KeyTest> tests;
    const auto is_outer = [&](Ref variable) { return body->depends_on(variable); };
    for (const Ref node : nodes_under({body})) {
      const std::optional<KeyTest> test = as_test(node);
      if (test && std::ranges::all_of(node->free, is_outer)) tests.push_back(*test);
    }
    return tests;
  }

  static bool holds(Ref comparison, bool key_first, Ordering ordering) {
    if (comparison->is(Role::not_equal)) return ordering != Ordering::equal;
    if (ordering == Ordering::equal) return !comparison->is(Role::less);
    return !comparison->is(Role::equal) && ordering == (key_first ? Ordering::less : Ordering::greater);
  }

  /// `body` for the terms whose key compares so. Filling one comparison in may lift the guard from a copy of it.
  Ref given(Ref body, const KeyTest& test, Ordering ordering) {
    for (;;) {
      Replacements outcomes;
      for (const Ref node : nodes_under({body})) {
        const std::optional<KeyTest> other = as_test(node);
        if (other && other->key == test.key && other->query == test.query)
          outcomes[node] = graph_.integer(holds(node, node->left() == test.key, ordering) ? 1 : 0);
      }
      if (outcomes.empty()) return is_plain_arithmetic(body) ? graph_.constant(plain_value(body), body->real) : body;
      body = substitute(graph_, body, outcomes);
    }
  }

  bool split_by(const KeyTest& test, const KeyClass& so_far, size_t level) {
    std::vector<KeyClass> parts;
    for (const Ordering ordering : {Ordering::less, Ordering::equal, Ordering::greater, Ordering::unordered}) {
      if (ordering == Ordering::unordered && !test.key->real) break;
      const Ref weight = given(so_far.weight, test, ordering);
      if (parts.empty() || parts.back().weight != weight)
        parts.emplace_back(KeyClass{so_far.tests, weight}).tests.push_back({test.key, test.query, ordering, ordering});
      parts.back().tests.back().last = ordering;
    }
    // A test that changes nothing would not be made, and its faults would be lost.
    return parts.size() > 1 && std::ranges::all_of(parts, [&](const KeyClass& part) { return split(part, level); });
  }

  Graph& graph_;
  const Terms& terms_;
  size_t tries_ = 0;
};

}  // namespace

bool KeyClass::pins(Ref key) const {
  return std::ranges::any_of(tests, [&](const KeyTest& test) {
    return test.key == key && test.first == Ordering::equal && test.last == Ordering::equal;
  });
}

std::optional<KeyClasses> classes_by_key(Graph& graph, const Terms& terms) {
  Classifier classifier(graph, terms);
  if (!classifier.split({{}, terms.body}, 0) || classifier.found.keys.empty()) return std::nullopt;
  return classifier.found;
}

}  // namespace clrun
