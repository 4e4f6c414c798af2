#include "core/protocol/wire.hpp"

#include <cmath>

#include "core/protocol/request.hpp"
#include "support.hpp"

namespace clrun::test {

TEST_CASE("a request comes through from one process to another") {
  Request sent;
  sent.job.text = std::string("no UTF-8: \xFF\0", 12);
  sent.options = {.set = {{"n", "1.50"}, {"n", "2"}}, .seed = UINT64_MAX, .guards = false, .check_on = CheckOn::host};
  sent.timeouts.running = INFINITY;
  sent.uses_cache = false;
  const auto received = unpack<Request>(pack(sent));
  CHECK(received.job.text == sent.job.text);
  CHECK(words_for(received.options) ==
        "--set n=1.50 --set n=2 --seed 18446744073709551615 --no-guards --check-on host");
  CHECK(std::isinf(received.timeouts.running));
  CHECK(!received.uses_cache);
}

TEST_CASE("a message that is cut short is refused") {
  Reply reply;
  reply.outcome.checks.emplace_back().picture.pixels = {0, 255};
  const std::string whole = pack(reply);
  CHECK(unpack<Reply>(whole).outcome.checks.at(0).picture.pixels == std::vector<uint8_t>{0, 255});
  for (size_t size = 0; size < whole.size(); ++size)
    CHECK_SAYS(error_of([&] { unpack<Reply>(whole.substr(0, size)); }), "damaged");
}

}  // namespace clrun::test
