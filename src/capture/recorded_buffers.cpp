#include "capture/recorded_buffers.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace clrun {
namespace {

using Side = spool::LaunchFile::Side;

bool is_image(const spool::Memory& memory) { return memory.dimensions > 0; }

bool overlap(const spool::Memory& a, const spool::Memory& b) {
  return a.parent == b.parent && a.start < b.end && b.start < a.end;
}

/// Each image alone, and buffers with those that they overlap, by where they start.
std::vector<std::vector<size_t>> groups_among(const std::vector<spool::Memory>& memories) {
  std::vector<size_t> order(memories.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](size_t i) { return std::tuple(is_image(memories[i]), memories[i].parent, memories[i].start); });
  std::vector<std::vector<size_t>> groups;
  for (const size_t i : order) {
    const auto touches = [&](size_t earlier) { return overlap(memories[i], memories[earlier]); };
    if (groups.empty() || is_image(memories[i]) || std::ranges::none_of(groups.back(), touches)) groups.emplace_back();
    groups.back().push_back(i);
  }
  std::ranges::sort(groups, {}, [](const std::vector<size_t>& group) { return std::ranges::min(group); });
  return groups;
}

void describe_image(const spool::Memory& memory, RecordedBuffer& buffer) {
  const std::span<const ChannelOrder> orders = channel_orders();
  const std::span<const ChannelFormat> formats = channel_formats();
  const auto order = std::ranges::find(orders, memory.order, &ChannelOrder::code);
  const auto format = std::ranges::find(formats, memory.format, &ChannelFormat::code);
  if (order == orders.end() || format == formats.end())
    refuse("{} is an image of a format that a job cannot have (order {:#x}, type {:#x})", buffer.name, memory.order,
           memory.format);
  const PixelFormat& pixels = buffer.placement.image.emplace(PixelFormat{&*order, &*format});
  buffer.placement.is_array = memory.kind == spool::Memory::Kind::image_array;
  Shape shape{memory.depth, memory.height, memory.width};
  shape.erase(shape.begin(), shape.end() - memory.dimensions);
  buffer.layout = Layout(Type::vector(pixels.read_as(), order->lanes.size() > 2 ? 4 : order->lanes.size()), shape);
}

bool has_padding(const Type& type) {
  size_t filled = 0;
  for (const Leaf& leaf : type.leaves()) filled += info(leaf.scalar).size;
  return filled < type.size();
}

}  // namespace

std::string argument_name(const std::vector<TypedParameter>& parameters, size_t index) {
  std::string name = parameters.empty() ? "" : parameters[index].name;
  if (!is_identifier(name)) name = fmt::format("arg{}", index + 1);
  // These mean something else in a check.
  if (!contains({"before", "after", "reference"}, name)) return name;
  while (find_named(parameters, name) != nullptr) name += '_';
  return name;
}

RecordedBuffers::RecordedBuffers(const spool::LaunchFile& file, bool has_finished,
                                 const std::vector<TypedParameter>& parameters)
    : file_(file), launch_(file.launch()), has_finished_(has_finished), parameters_(parameters) {
  const std::vector<Members> groups = groups_among(launch_.memories);
  for (const Members& members : groups) add(members);
  require_apart(groups);
  require_no_pointers();
  std::erase_if(all, [](const RecordedBuffer& buffer) { return buffer.uses.empty(); });
}

void RecordedBuffers::add(const Members& members) {
  const spool::Memory& first = launch_.memories[members[0]];
  RecordedBuffer& buffer = all.emplace_back();
  buffer.bytes[0] = joined(members, Side::before);
  buffer.bytes[1] = has_finished_ ? joined(members, Side::after) : buffer.bytes[0];

  bool may_be_read = false;
  bool may_be_written = buffer.has_changed();
  for (size_t index = 0; index < launch_.arguments.size(); ++index) {
    const spool::Argument& argument = launch_.arguments[index];
    const TypedParameter* parameter = parameters_.empty() ? nullptr : &parameters_[index];
    if (argument.kind != spool::Argument::Kind::memory || std::ranges::count(members, argument.memory) == 0 ||
        (parameter != nullptr && parameter->space == "private"))
      continue;
    const spool::Memory& memory = launch_.memories[argument.memory];
    buffer.uses.push_back({index, memory.start - first.start + argument.offset, memory.bytes - argument.offset});
    buffer.placement.svm |= memory.kind == spool::Memory::Kind::svm;
    // Drivers let a program break its own word, and so must its job.
    buffer.may_change |= parameter != nullptr ? !parameter->read_only : memory.may_be_written;
    may_be_read |= memory.may_be_read || (parameter != nullptr && parameter->is_image() && parameter->read_only);
    may_be_written |= memory.may_be_written || buffer.may_change;
  }
  if (buffer.uses.empty()) return;
  buffer.placement.access = may_be_read == may_be_written ? Access::read_write
                            : may_be_read                 ? Access::read
                                                          : Access::write;
  buffer.name = argument_name(parameters_, buffer.uses[0].argument);
  if (is_image(first)) return describe_image(first, buffer);
  choose_type(buffer);
}

std::string_view RecordedBuffers::joined(const Members& members, Side side) {
  const auto contents = [&](size_t member) {
    const std::span<std::byte> bytes = file_.contents(member, side);
    return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  if (members.size() == 1) return contents(members[0]);
  std::string& whole = copies_.emplace_back();
  for (const size_t member : members)
    whole.replace(launch_.memories[member].start - launch_.memories[members[0]].start, contents(member).size(),
                  contents(member));
  return whole;
}

/// The type of the argument through which it is written, as far as that loses no byte that the kernel may see.
void RecordedBuffers::choose_type(RecordedBuffer& buffer) const {
  const size_t size = buffer.bytes[0].size();
  buffer.layout = Layout(Type(Scalar::u8), {size});
  if (parameters_.empty()) return;
  const auto parameter_of = [&](const RecordedBuffer::Use& use) -> const TypedParameter& {
    return parameters_[use.argument];
  };
  const TypedParameter& chosen = parameter_of(
      std::ranges::min(buffer.uses, {}, [&](const RecordedBuffer::Use& use) { return parameter_of(use).read_only; }));
  if (!chosen.element) return;
  const auto all_uses = [&](const auto& holds) { return std::ranges::all_of(buffer.uses, holds); };
  const bool is_only_view = !chosen.is_cast && all_uses([&](const RecordedBuffer::Use& use) {
    return parameter_of(use).type == chosen.type && !parameter_of(use).is_recast;
  });
  const auto fits = [&](const Type& type) {
    return (is_only_view || !has_padding(type)) && all_uses([&](const RecordedBuffer::Use& use) {
             return use.offset % type.size() == 0 && use.size % type.size() == 0;
           });
  };

  const Type& declared = *chosen.element;
  // A cast may be at any offset, so its lanes say nothing.
  const Type plain = declared.is_numeric() ? Type(declared.scalar()) : declared;
  const size_t whole = size - size % plain.size();
  if (!chosen.is_cast && fits(declared)) {
    buffer.layout = Layout(declared, {size / declared.size()});
  } else if (fits(plain)) {
    buffer.layout = Layout(plain, {size / plain.size()});
  } else if (is_only_view && whole > 0 && buffer.bytes[0].substr(whole) == buffer.bytes[1].substr(whole) &&
             all_uses([&](const RecordedBuffer::Use& use) { return use.size == size; })) {
    // The program has asked for some bytes more, which no element reaches.
    buffer.layout = Layout(plain, {size / plain.size()});
    for (std::string_view& bytes : buffer.bytes) bytes = bytes.substr(0, whole);
    for (RecordedBuffer::Use& use : buffer.uses) use.size = whole;
  }
}

/// An image that lies in other memory of the launch becomes a copy, which is the same only while neither is written.
void RecordedBuffers::require_apart(const std::vector<Members>& groups) const {
  for (size_t image = 0; image < groups.size(); ++image) {
    const spool::Memory& own = launch_.memories[groups[image][0]];
    for (size_t other = 0; is_image(own) && other < groups.size(); ++other) {
      const auto touches = [&](size_t member) { return overlap(own, launch_.memories[member]); };
      if (other != image && std::ranges::any_of(groups[other], touches) &&
          (all[image].has_changed() || all[other].has_changed()))
        refuse("the image {} shares memory with {}, and the launch writes it", all[image].name, all[other].name);
    }
  }
}

/// Shared virtual memory is at another address in each run.
void RecordedBuffers::require_no_pointers() const {
  const auto require_none_in = [&](std::string_view bytes, const std::string& name) {
    for (const spool::Memory& memory : launch_.memories) {
      uint64_t word = 0;
      for (size_t at = 0; memory.kind == spool::Memory::Kind::svm && at + sizeof word <= bytes.size();
           at += sizeof word) {
        std::memcpy(&word, &bytes[at], sizeof word);
        if (word >= memory.start && word < memory.end) refuse("{} holds pointers into shared virtual memory", name);
      }
    }
  };
  for (const RecordedBuffer& buffer : all) {
    for (const std::string_view bytes : buffer.bytes) require_none_in(bytes, buffer.name);
  }
  for (size_t index = 0; index < launch_.arguments.size(); ++index) {
    if (launch_.arguments[index].kind == spool::Argument::Kind::value)
      require_none_in(launch_.arguments[index].bytes, argument_name(parameters_, index));
  }
}

}  // namespace clrun
