#include "worker/checks/coverage.hpp"

#include <algorithm>

#include "check/compare/inspect.hpp"
#include "worker/launch/data_flow.hpp"

namespace clrun {

void Coverage::add(const std::vector<Check>& checks, const Buffer& buffer, const std::shared_ptr<Bitmap>& covered) {
  Covered& own = covered_[buffer.allocation][&checks];
  if (own.all) {
    own.all->add(*covered);
  } else {
    const auto names_it = [&](const Check& check) { return mentions(check.that, buffer.name); };
    own.all = covered;
    own.has_others = std::ranges::count_if(checks_of(job_), [&](const Check* check) { return names_it(*check); }) >
                     std::ranges::count_if(checks, names_it);
  }

  own.digest.reset();
}

void Coverage::before_write(Buffer& buffer) {
  for (auto& [checks, own] : covered_[buffer.allocation]) {
    if (own.has_others && !own.digest) own.digest = digest_of_values(*buffers_.current(buffer), *own.all);
  }
}

std::shared_ptr<const Bitmap> Coverage::of(Buffer& buffer) {
  std::shared_ptr<Bitmap> all;
  for (const auto& [checks, own] : covered_[buffer.allocation]) {
    if (own.digest && own.digest != digest_of_values(*buffers_.current(buffer), *own.all)) continue;
    if (covered_[buffer.allocation].size() == 1) return own.all;
    if (!all) all = std::make_shared<Bitmap>(own.all->size());
    all->add(*own.all);
  }
  return all;
}

}  // namespace clrun
