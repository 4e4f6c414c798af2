#include "worker/build/dump.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"

namespace clrun {

Strings dump_program(const Request& request, const UserProgram& program, const Device& device) {
  const Source& source = program.source();
  constexpr size_t longest_name = 200;
  std::string name = std::filesystem::path(request.job_path).stem().string();
  for (const Setting& setting : request.overrides) name += fmt::format("-{}={}", setting.name, setting.value);
  std::ranges::replace(name, '/', '_');
  // One job may build several programs, and for several devices.
  const uint64_t digest = digest_of(join({device.identity(), program.options(), source.text}, "\n"));
  const std::string stem = fmt::format("{}/{:.{}}-{:08x}", request.settings.dump, name, longest_name, digest >> 32U);

  std::error_code left_to_the_write;
  std::filesystem::create_directories(request.settings.dump, left_to_the_write);
  std::string binary = program.built().binary();
  const bool is_ptx = device.info().has("cl_nv_compiler_options");
  if (is_ptx) std::erase(binary, '\0');
  Strings paths{stem + (is_ptx ? ".ptx" : ".bin"), stem + ".log", stem + (source.compiled ? ".spv" : ".cl")};
  write_file(paths[0], {binary});
  write_file(paths[1], {program.built().log()});
  if (source.compiled && source.compiled->spirv_version.empty()) return {paths[0], paths[1]};
  write_file(paths[2], {with_paths(source.text, source.paths())});
  return paths;
}

}  // namespace clrun
