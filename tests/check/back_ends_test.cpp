#include "expr/back_ends.hpp"

#include "support.hpp"

namespace clrun::test {
namespace {

struct WorkBegins {
  bool on_device;
};

class EagerDevice : public Accelerator {
 public:
  bool can_make(Graph& /*graph*/, const TablePtr& /*table*/, Faults /*faults*/) override { return true; }
  double seconds_for(Graph& /*graph*/, const std::vector<TablePtr>& /*tables*/, Faults /*faults*/,
                     double /*to_beat*/) override {
    return 0;
  }
  bool run(Graph& /*graph*/, const std::vector<TablePtr>& /*tables*/, Faults /*faults*/) override {
    throw WorkBegins{true};
  }
  [[nodiscard]] double tile_cells() const override { return 1 << 25; }
};

/// Whether a check of 2^40 terms would go to a device that takes no time.
bool goes_to_device(const std::string& type, const std::string& function, bool forced = false) {
  Host host(fmt::format(R"("x": {{"type": "{0}", "shape": 1048576, "random": true}},
                           "y": {{"type": "{0}", "shape": 1048576, "fill": 0}})",
                        type));
  EagerDevice device;
  BackEnds back_ends;
  back_ends.accelerator = &device;
  back_ends.forces_accelerator = forced;
  back_ends.announce = [](double /*seconds*/, const std::string& /*reason*/) { throw WorkBegins{false}; };
  host.back_ends = &back_ends;
  try {
    std::ignore = host.check(fmt::format("y[i] = sum(k in 0..len(x), {}(x[i] + x[k]))", function), R"("abs": 1)");
  } catch (const WorkBegins& work) {
    return work.on_device;
  }
  throw std::logic_error("the check was neither announced nor handed over");
}

TEST_CASE("a device does not vouch for the last bits of its own double functions") {
  CHECK(goes_to_device("float", "exp"));
  CHECK(goes_to_device("double", "sqrt"));
  CHECK_FALSE(goes_to_device("double", "exp"));
  CHECK(goes_to_device("double", "exp", true));
}

}  // namespace
}  // namespace clrun::test
