#include "core/base/memory.hpp"

#include <algorithm>

#include "support.hpp"

namespace clrun::test {

TEST_CASE("pages are zeroed and can be written, also after others of their size were written and protected") {
  for (const size_t size : {size_t{100}, size_t{4000}, size_t{100}, size_t{5000}, size_t{8000}}) {
    const Pages pages(size);
    CHECK(std::ranges::count(pages.data(), pages.data() + size, std::byte{}) == static_cast<ptrdiff_t>(size));
    std::fill_n(pages.data(), size, std::byte{7});
    pages.protect();
  }
}

}  // namespace clrun::test
