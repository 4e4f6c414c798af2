#include "worker/build/dump.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"

namespace clrun {
namespace {

/// What the paths of a case's files start with.
std::string start_of_dumps(const Request& request) {
  constexpr size_t longest_name = 200;
  std::string name = std::filesystem::path(request.job.path).stem().string();
  for (const Setting& setting : request.options.set) name += fmt::format("-{}={}", setting.name, setting.value);
  std::ranges::replace(name, '/', '_');
  return path_in(request.wanted.dump, fmt::format("{:.{}}-", name, longest_name));
}

}  // namespace

bool is_dumped_by(const Request& request, const std::string& path) {
  const std::string start = start_of_dumps(request);
  return !request.wanted.dump.empty() && path.starts_with(start) &&
         path.find_first_not_of("0123456789abcdef", start.size()) == start.size() + 8 &&
         path.find('/', start.size()) == std::string::npos;
}

Strings dump_program(const Request& request, Disk& disk, const UserProgram& program, const Device& device) {
  const Source& source = program.source();
  // One job may build several programs, and for several devices.
  const uint64_t digest = digest_of(join({device.identity(), program.options(), source.text}, "\n"));
  const std::string stem = fmt::format("{}{:08x}", start_of_dumps(request), digest >> 32U);
  make_folder(request.wanted.dump, disk);
  std::string binary = program.built().binary();
  const bool is_ptx = device.quirks().binary_is_ptx;
  if (is_ptx) std::erase(binary, '\0');
  Strings paths{stem + (is_ptx ? ".ptx" : ".bin"), stem + ".log", stem + (source.compiled ? ".spv" : ".cl")};
  write_file(paths[0], {binary}, disk);
  write_file(paths[1], {program.log()}, disk);
  if (source.compiled && source.compiled->spirv_version.empty()) return {paths[0], paths[1]};
  write_file(paths[2], {with_paths(source.text, source.paths())}, disk);
  for (const auto& [kernel, text] : program.checked_texts())
    write_file(paths.emplace_back(fmt::format("{}.{:.40}.checked", stem, kernel)), {text}, disk);
  return paths;
}

}  // namespace clrun
