#include "worker/build/driver_macros.hpp"

#include <algorithm>

#include "core/base/cache.hpp"
#include "worker/build/probe.hpp"

namespace clrun {
namespace {

/// A line for each that is defined: its name, a space and its text.
std::string ask_for(Device& device, const Strings& names, const std::string& options) {
  std::string text =
      "#define CLRUN_QUOTE(...) #__VA_ARGS__\n#define CLRUN_TEXT(...) CLRUN_QUOTE(__VA_ARGS__)\n__constant char "
      "clrun_macros[] = \"\"\n";
  for (const std::string& name : names)
    text += fmt::format("#ifdef {0}\n\"{0} \" CLRUN_TEXT({0}) \"\\n\"\n#endif\n", name);
  constexpr size_t room_for_each = 512;
  const size_t room = room_for_each * names.size();
  text += fmt::format(
      ";\n__kernel void tell(__global char* to) {{ for (int i = 0; i < {0} && (to[i] = clrun_macros[i]); ++i); }}\n",
      room);
  const std::vector<char> all = output_of<char>(device, Program(device, text, options, false).kernel("tell"), room);
  return {all.begin(), std::ranges::find(all, '\0')};
}

}  // namespace

Strings options_after_preprocessing(const Strings& options) {
  Strings kept{"-w"};
  std::ranges::copy_if(options, std::back_inserter(kept), [](const std::string& option) {
    return !contains({"-D", "-U", "-I", "-W", "-w"}, option.substr(0, 2));
  });
  return kept;
}

Dialect dialect_of(Device& device, const Source& source, const Strings& options, bool uses_cache) {
  Dialect dialect{device.info(), options, {}};
  const Strings names = macros_left_to_driver(source, options);
  if (names.empty()) return dialect;
  const std::string own_options = join(options_after_preprocessing(options), " ");
  const std::string key = join({device.identity(), own_options, join(names)}, "\n");
  std::optional<std::string> answer = uses_cache ? cache::read("macros", key) : std::nullopt;
  if (!answer) {
    answer = ask_for(device, names, own_options);
    if (uses_cache) cache::write("macros", key, *answer);
  }
  for (const std::string_view line : split(*answer, '\n')) {
    const size_t space = line.find(' ');
    if (space != std::string_view::npos)
      dialect.macros.emplace(line.substr(0, space), as_written(line.substr(space + 1)));
  }
  return dialect;
}

}  // namespace clrun
