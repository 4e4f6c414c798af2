#include "engine/saves.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/base/files.hpp"

namespace clrun {

Settings saves_of(const Job& job, const Wanted& wanted) {
  Settings saves;
  if (!wanted.details || !wanted.view.buffer.empty()) return saves;
  for (const BufferSpec& buffer : job.buffers) {
    if (buffer.save) saves.push_back({buffer.name, buffer.save->path});
  }
  std::ranges::copy_if(wanted.save, std::back_inserter(saves),
                       [&](const Setting& save) { return job.buffers.contains(save.name); });
  return saves;
}

void add_to_saved_names(PlannedCase& planned, const std::string& text) {
  for (auto& [buffer, path] : planned.request.wanted.save) {
    if (!std::filesystem::is_other(path)) path.insert(path.size() - ending_of(path).size(), text);
  }
}

void save_each_file_once(std::vector<PlannedCase>& plan) {
  struct Saver {
    PlannedCase* planned;
    Setting save;
    size_t cases = 1;
  };
  std::map<std::string, Saver> savers;
  for (size_t left = plan.size(); left > 0; --left) {
    PlannedCase* const each = &plan[left - 1];
    std::erase_if(each->request.wanted.save, [&](const Setting& save) {
      // A pipe or a device takes them all.
      if (std::filesystem::is_other(save.value)) return false;
      const auto [entry, is_last] = savers.try_emplace(real_path(save.value), Saver{each, save});
      Saver& saver = entry->second;
      if (saver.planned->result.job != each->result.job || saver.save.name != save.name) {
        refuse("{} of {} and {} of {} would both be saved to {}", save.name, each->result.job, saver.save.name,
               saver.planned->result.job, save.value);
      }
      saver.cases += saver.planned != each ? 1U : 0U;
      return !is_last;
    });
  }
  for (const auto& [path, saver] : savers) {
    if (saver.cases == 1) continue;
    saver.planned->result.warnings.push_back(
        fmt::format("{} holds {} of this case alone, the last of {}; --set or --filter picks another", saver.save.value,
                    saver.save.name, saver.cases));
  }
}

}  // namespace clrun
