#include "worker/fill/saving.hpp"

#include "core/protocol/errands.hpp"
#include "core/protocol/wire_format.hpp"

namespace clrun {

struct IntendedSave {
  std::string buffer;
  std::string path;
  std::string type;
  uint64_t count = 0;
};

CLRUN_MEMBERS(IntendedSave, buffer, path, type, count)

std::optional<std::string> save_buffer(const std::string& buffer, const DataFile& file, const Layout& layout,
                                       const std::byte* data, bool uses_cache) {
  if (Home* const home = home_of(*file.disk)) {
    home->ask(Errand::clear_to_save, pack(IntendedSave{buffer, file.path, layout.type().name(), layout.count()}));
    return write_data(file, layout, data);
  }
  require_replaceable(file, layout);
  std::optional<std::string> warning = write_data(file, layout, data);
  if (uses_cache) note_as_saved(file);
  return warning;
}

void clear_to_save(std::string_view errand, const Job& job) {
  const auto save = unpack<IntendedSave>(errand);
  // A buffer that takes its type from a file has no struct.
  const BufferSpec* const spec = job.buffers.find(save.buffer);
  const std::optional<Type> type = spec != nullptr && spec->type ? spec->type : Type::named(save.type);
  invariant(type.has_value(), "a saved buffer has a type");
  require_replaceable({save.path}, Layout(*type, {save.count}));
}

}  // namespace clrun
