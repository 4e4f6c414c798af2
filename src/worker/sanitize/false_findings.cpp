#include "worker/sanitize/false_findings.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace clrun {
namespace {

constexpr const char* auditing_kernel = R"(
__kernel void audit(__global const uchar* bytes, __global uchar* wanted, ulong count) {
  for (ulong i = 0; i < count; ++i) if (wanted[i]) wanted[i] = bytes[i];
})";

bool mentions_3_vectors(const std::shared_ptr<UserProgram>& program) {
  const Source& source = program->source();
  return source.mentions("##") || std::ranges::any_of(scalars, [&](const ScalarInfo& scalar) {
           return source.mentions(fmt::format("{}3", scalar.name));
         });
}

/// Oclgrind's place for a store is its operator. In a macro it is the macro's name, which may hide anything.
bool may_assign_to_lanes(const SourcePlace& place) {
  const size_t at = place.column - 1;
  if (at >= place.line.size() || is_name_character(place.line[at])) return true;
  std::string_view target = trim(std::string_view(place.line).substr(0, at));
  if (target.ends_with("]")) return target.substr(0, target.rfind('[')).ends_with(']');
  while (!target.empty() && is_name_character(target.back())) target.remove_suffix(1);
  return target.ends_with('.') || target.ends_with("->");
}

/// The instruction is a call of llvm.memcpy, or "store <4 x float> %7, ...", where a computed value would have a name.
bool may_be_harmless(const OclgrindMessage& message, const FindingWriter& writer, bool has_3_vectors) {
  if (!message.heading.starts_with("uninitialized value written")) return false;
  const std::string& instruction = message.instruction;
  if (instruction.find("@llvm.memcpy") != std::string::npos) return has_3_vectors;
  const size_t value = instruction.find("> %");
  return instruction.starts_with("store <") && value != std::string::npos &&
         std::isdigit(static_cast<unsigned char>(instruction[value + 3])) != 0 &&
         std::ranges::all_of(writer.places_of(message), may_assign_to_lanes);
}

/// Has a kernel copy the first byte of each value that is no longer poison, which Oclgrind objects to or not.
void audit(Program& program, Device& device, Contents& contents, Memory& memory) {
  const Layout& layout = contents.layout;
  const std::vector<Leaf>& leaves = layout.type().leaves();
  const std::unique_ptr<Memory> wanted = allocate(device, Layout(Type(Scalar::u8), {layout.bytes()}), {}, false);
  wanted->write([&](std::byte* to, size_t /*first*/, size_t count) {
    std::memset(to, 0, count);
    for (size_t value = 0; value < layout.values(); ++value) {
      const size_t leaf = value % leaves.size();
      if (!contents.poison || layout.read(contents.all(), value).cell != contents.poison->cell(leaf))
        to[value / leaves.size() * layout.type().size() + leaves[leaf].offset] = std::byte{1};
    }
  });
  const uint64_t count = layout.bytes();
  Kernel kernel = program.kernel("audit");
  kernel.set_memory(0, &memory);
  kernel.set_memory(1, wanted.get());
  kernel.set_value(2, std::as_bytes(std::span(&count, 1)));
  kernel.launch({{1}, {}, {}});
}

}  // namespace

void drop_false_findings(const Setup& setup, Execution& execution, const FindingWriter& writer,
                         std::vector<OclgrindMessage>& messages) {
  const bool has_3_vectors = std::ranges::any_of(execution.launcher.builder.programs, mentions_3_vectors);
  const auto is_unsure = [&](const OclgrindMessage& message) {
    return may_be_harmless(message, writer, has_3_vectors);
  };
  if (std::ranges::none_of(messages, is_unsure)) return;
  Program program(setup.session.device, auditing_kernel, "-cl-opt-disable", false);
  for (Buffer& buffer : execution.buffers.all()) {
    if (buffer.is_image() || buffer.allocation->state() != Allocation::State::written) continue;
    setup.timeline.begin(Work::check, buffer.name);
    audit(program, setup.session.device, *execution.buffers.current(buffer), buffer.allocation->memory());
  }
  if (read_oclgrind_log().messages.empty()) std::erase_if(messages, is_unsure);
}

}  // namespace clrun
