#include "core/base/device_limits.hpp"

#include <map>

#include "core/base/amounts.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {

void DeviceLimits::set(const std::string& name, const std::string& value) {
  const std::map<std::string, uint64_t*> sizes{
      {"local_memory", &local_memory}, {"constant_memory", &constant_memory}, {"largest_buffer", &largest_buffer}};
  const std::string word = lowercase(trim(value));
  if (sizes.contains(name)) {
    *sizes.at(name) = read_bytes(name, value);
  } else if (name == "largest_group") {
    largest_group = read_count(name, trim(value), 1);
  } else if (name == "doubles") {
    if (word != "true" && word != "false") refuse("doubles takes true or false, not '{}'", value);
    doubles = word == "true";
  } else {
    refuse("there is no limit '{}'{}", name,
           suggestion(name, {"largest_group", "local_memory", "constant_memory", "largest_buffer", "doubles"}));
  }
}

}  // namespace clrun
