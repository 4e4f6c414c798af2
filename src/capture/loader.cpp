#include "capture/loader.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/base/subprocess.hpp"
#include "core/platform/library.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

constexpr const char* loader_name = "libOpenCL.so.1";

bool reads_variable(const std::string& loader, std::string_view name) {
  return FileView(loader, limits::buffer_bytes).bytes.find(name) != std::string_view::npos;
}

bool runs_layers(const std::string& loader) { return reads_variable(loader, "OPENCL_LAYERS"); }

/// The loaders among the "name => path" that a tool prints.
Strings loaders_listed_by(const Strings& command) {
  constexpr double seconds = 10;
  Strings paths;
  try {
    const std::string listing = run_program(command, {}, seconds).output;
    for (const std::string_view line : split(listing, '\n')) {
      const size_t arrow = line.find("=> ");
      if (arrow == std::string_view::npos || !trim(line).starts_with(loader_name)) continue;
      const std::string path(line.substr(arrow + 3, line.rfind(" (0x") - arrow - 3));
      if (is_file(path)) paths.push_back(path);
    }
  } catch (const std::exception&) {
    // Then it has none to name.
  }
  return paths;
}

/// Khronos's loader and CUDA's take drivers from a variable too, which ocl-icd does not know.
std::string folder_of_drivers(const std::string& named, const std::string& folder) {
  const std::string chosen = environment("OCL_ICD_VENDORS");
  Strings drivers;
  for (const std::string_view driver : split(named, ':')) drivers.emplace_back(driver);
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, ignored)) {
    if (entry.path().extension() == ".icd")
      drivers.emplace_back(trim(read_text(entry.path().generic_string(), limits::job_bytes)));
  }
  make_folder(folder);
  for (size_t i = 0; i < drivers.size(); ++i) write_file(fmt::format("{}/{:02}.icd", folder, i), {drivers[i], "\n"});
  return folder;
}

}  // namespace

LoaderChoice choose_loader(const std::string& program, const std::string& folder) {
  // A program may name the folder of its loader. Otherwise it gets the same as this process.
  Strings own = is_file(program) ? loaders_listed_by({"ldd", "--", fs::absolute(program).generic_string()}) : Strings();
  if (own.empty()) own = {path_of_library(loader_name)};
  if (!is_file(own[0]) || runs_layers(own[0])) return {};

  Strings others{path_of_library(loader_name)};
  append(others, loaders_listed_by({"/sbin/ldconfig", "-p"}));
  const auto other =
      std::ranges::find_if(others, [](const std::string& path) { return is_file(path) && runs_layers(path); });
  if (other == others.end()) return {{}, own[0]};
  make_folder(folder);
  for (const char* name : {loader_name, "libOpenCL.so"}) fs::create_symlink(real_path(*other), fs::path(folder) / name);
  const std::string searched = environment("LD_LIBRARY_PATH");
  LoaderChoice choice{{"LD_LIBRARY_PATH=" + folder + (searched.empty() ? "" : ":" + searched)}, ""};
  if (const std::string named = environment("OCL_ICD_FILENAMES");
      !named.empty() && !reads_variable(*other, "OCL_ICD_FILENAMES"))
    choice.variables.push_back("OCL_ICD_VENDORS=" + folder_of_drivers(named, folder + "/drivers"));
  return choice;
}

}  // namespace clrun
