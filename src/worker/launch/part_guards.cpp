#include "worker/launch/part_guards.hpp"

#include <algorithm>

namespace clrun {
namespace {

std::string bytes_in(const Buffer& buffer, size_t first, size_t count) {
  Memory& memory = buffer.allocation->memory();
  const size_t size = buffer.layout().type().size();
  const Memory::Window window = memory.read(first, count);
  memory.forget_reads();
  return {reinterpret_cast<const char*>(window.data.get()) + (first - window.first) * size, count * size};
}

}  // namespace

PartGuards::PartGuards(const std::vector<TakenBuffer>& taken) : taken_(taken) {
  constexpr size_t zone_bytes = 4096;
  for (const TakenBuffer& argument : taken) {
    if (!argument.part) continue;
    const Layout& layout = argument.buffer->layout();
    const size_t reach = std::max<size_t>(1, zone_bytes / layout.type().size());
    const size_t end = argument.part->first + argument.part->count;
    const size_t before = std::min(reach, argument.part->first);
    for (const auto& [first, count] :
         {std::pair{argument.part->first - before, before}, {end, std::min(reach, layout.count() - end)}}) {
      if (count > 0) zones_.push_back({&argument, first, bytes_in(*argument.buffer, first, count)});
    }
  }
}

bool PartGuards::may_write(const Buffer& buffer, size_t element) const {
  return std::ranges::any_of(taken_, [&](const TakenBuffer& other) {
    return other.buffer == &buffer && other.writes && (!other.part || element - other.part->first < other.part->count);
  });
}

std::optional<std::string> PartGuards::stray_write() const {
  for (const Zone& zone : zones_) {
    const Buffer& buffer = *zone.beside->buffer;
    const size_t size = buffer.layout().type().size();
    const std::string now = bytes_in(buffer, zone.first, zone.bytes.size() / size);
    for (size_t at = 0; at < now.size(); ++at) {
      if (now[at] == zone.bytes[at] || may_write(buffer, zone.first + at / size)) continue;
      const auto [first, count] = *zone.beside->part;
      return fmt::format("wrote {0}[{1}], outside the part that it was given, {0}[{2}] to {0}[{3}]", buffer.name,
                         zone.first + at / size, first, first + count - 1);
    }
  }
  return std::nullopt;
}

}  // namespace clrun
