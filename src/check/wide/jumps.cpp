#include "check/wide/jumps.hpp"

#include <algorithm>
#include <numeric>

namespace clrun::wide {

std::vector<size_t> unexplained_by_jumps(Inquiry& inquiry, const Values& in_double,
                                         const std::vector<double>& offsets) {
  // Each size of noise is tried in both directions.
  constexpr std::array units{2, 8, 32};
  constexpr int most_runs = 64;
  // The integers that go anywhere, such as the counts at the edge of a fractal, must be the exception.
  const auto is_far = [&](size_t i) { return std::fabs(offsets[i]) > std::max(1.0, inquiry.most_lost(in_double[i])); };
  std::vector<size_t> open(in_double.size());
  std::iota(open.begin(), open.end(), 0);
  if (!inquiry.traits.has_jumps) return open;
  const bool are_few_far = 4 * static_cast<size_t>(std::ranges::count_if(open, is_far)) <= inquiry.findings.compared;

  // A real that jumps has runs on both sides. One that loses its digits is somewhere else in each.
  std::vector<bool> has_stayed(open.size()), has_gone(open.size());
  for (int salt = 0, idle = 0; salt < most_runs && open.size() > inquiry.outliers(); ++salt) {
    if (idle >= 2 * std::ssize(units) + patience_with(open.size())) break;
    Values values;
    for (const size_t i : open) values.push_back(in_double[i]);
    const Values moved = inquiry.varied(
        {Variation::Kind::float_noise, salt, units[static_cast<size_t>(salt / 2) % units.size()]}, values);
    size_t next = 0;
    const size_t explained = std::erase_if(open, [&](size_t i) {
      const double movement = Value::difference(moved[next++].off(), in_double[i].off());
      if (!inquiry.sides_of(in_double[i]).is_real()) return movement != 0 && (are_few_far || !is_far(i));
      const double near = std::min(inquiry.most_lost(in_double[i]), std::fabs(offsets[i]) / 64);
      has_stayed[i] = has_stayed[i] || std::fabs(movement) <= near;
      has_gone[i] = has_gone[i] || std::fabs(movement - offsets[i]) <= near;
      return has_stayed[i] && has_gone[i];
    });
    idle = explained > 0 ? 0 : idle + 1;
  }
  return open;
}

}  // namespace clrun::wide
