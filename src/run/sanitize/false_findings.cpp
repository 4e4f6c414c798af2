#include "run/sanitize/false_findings.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace clrun {
namespace {

constexpr const char* auditing_kernel = R"(
__kernel void audit(__global const uchar* bytes, __global uchar* wanted, ulong count) {
  for (ulong i = 0; i < count; ++i) if (wanted[i]) wanted[i] = bytes[i];
})";

/// The instruction is "store <4 x float> %7, ..." or a call of llvm.memcpy. A value that was computed has a name.
bool may_be_harmless(const OclgrindMessage& message) {
  if (!message.heading.starts_with("uninitialized value written")) return false;
  const std::string& instruction = message.instruction;
  const size_t value = instruction.find("> %");
  return instruction.find("@llvm.memcpy") != std::string::npos ||
         (instruction.starts_with("store <") && value != std::string::npos &&
          std::isdigit(static_cast<unsigned char>(instruction[value + 3])) != 0);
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

void drop_false_findings(const Context& context, Execution& execution, std::vector<OclgrindMessage>& messages) {
  if (std::ranges::none_of(messages, may_be_harmless)) return;
  Program program(context.session.device, auditing_kernel, "-cl-opt-disable", false);
  for (Buffer& buffer : execution.buffers.all()) {
    if (buffer.is_image() || buffer.allocation->state() != Allocation::State::written) continue;
    context.timeline.begin(Work::check, buffer.name);
    audit(program, context.session.device, *execution.buffers.current(buffer), buffer.allocation->memory());
  }
  if (read_oclgrind_log().messages.empty()) std::erase_if(messages, may_be_harmless);
}

}  // namespace clrun
