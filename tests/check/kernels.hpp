#pragma once

#include <cmath>

#include "support.hpp"

// Kernels are played by float arithmetic in C++, so that right and slightly wrong ones are cheap to make.
namespace clrun::test {

inline std::string buffers(const char* input, size_t inputs, const char* output = "float", size_t outputs = 0,
                           const char* type = "float") {
  return fmt::format(R"("x": {{"type": "{}", "shape": {}, {}}}, "y": {{"type": "{}", "shape": {}, "fill": 0}})", type,
                     inputs, input, output, outputs == 0 ? inputs : outputs);
}

inline CheckResult each(const std::string& reference, const std::function<double(float)>& kernel,
                        const std::string& more = "", const char* input = R"("random": [-2, 2])",
                        const char* output = "float") {
  Host host(buffers(input, 4000, output));
  const std::vector<double> x = host.values("x");
  host.compute("y", [&](size_t i) { return kernel(static_cast<float>(x[i])); });
  return host.check("y[i] = " + reference, more);
}

}  // namespace clrun::test
