#include "worker/sanitize/findings.hpp"

#include <algorithm>
#include <cstring>

#include "core/protocol/printable.hpp"

namespace clrun {
namespace {

constexpr size_t findings_shown = 10;

/// As "allow" has it; empty for a kind that cannot be allowed.
std::string_view kind_of(const OclgrindMessage& message) {
  if (message.heading.find("data race") != std::string::npos) return "race";
  return message.heading.find("uninitialized") != std::string::npos ? "uninitialised" : "";
}

bool is_called(const std::string& file, const std::string& name) { return file == name || file.ends_with("/" + name); }

/// Its name, after as many of its folders as tell it from the other files.
std::string short_name_of(const std::string& file, const Strings& files) {
  for (size_t slash = file.rfind('/'); slash != std::string::npos && slash > 0; slash = file.rfind('/', slash - 1)) {
    std::string name = file.substr(slash + 1);
    if (std::ranges::none_of(files, [&](const std::string& other) { return other != file && is_called(other, name); }))
      return name;
  }
  return file;
}

}  // namespace

FindingWriter::FindingWriter(const Setup& setup, Execution& execution)
    : job_(setup.job), launcher_(execution.launcher) {
  Program program(setup.session.device,
                  "__kernel void where(__global char* p, __global ulong* out) { *out = (ulong)p; }", "", false);
  const std::unique_ptr<Memory> out = allocate(setup.session.device, Layout(Type(Scalar::u64), {1}), {}, false);
  for (const Buffer& buffer : execution.buffers.all()) {
    if (!buffer.home->has_memory() || buffer.is_image()) continue;
    Kernel kernel = program.kernel("where");
    kernel.set_memory(0, &buffer.home->memory());
    kernel.set_memory(1, out.get());
    kernel.launch({{1}, {}, {}});
    uint64_t pointer = 0;
    std::memcpy(&pointer, out->read(0, 1).data.get(), sizeof pointer);
    buffers_[OclgrindMessage::Address::of(pointer).buffer] = &buffer;
  }
}

const Buffer* FindingWriter::buffer_of(const OclgrindMessage& message) const {
  const auto found = message.address ? buffers_.find(message.address->buffer) : buffers_.end();
  return found == buffers_.end() ? nullptr : found->second;
}

const std::vector<SourcePlace>& FindingWriter::places_of(const OclgrindMessage& message) const {
  const auto [entry, is_new] = places_.try_emplace({message.kernel, message.places});
  std::vector<SourcePlace>& found = entry->second;
  for (const std::shared_ptr<UserProgram>& program : launcher_.builder.programs) {
    if (!is_new || !found.empty() || find_named(program->kernels(), message.kernel) == nullptr) continue;
    for (const auto& [file, line, column] : message.places) {
      if (const auto place = program->locate(file, line, std::max<size_t>(column, 1))) found.push_back(*place);
    }
  }
  return found;
}

/// "invalid read of size 4 at x", and "[16], where x has 16 elements".
std::pair<std::string, std::string> FindingWriter::what_and_where(const OclgrindMessage& message) const {
  const Buffer* buffer = buffer_of(message);
  if (buffer == nullptr) return {message.heading, ""};
  const Layout& layout = buffer->layout();
  const int64_t index = message.address->offset / static_cast<int64_t>(layout.type().size());
  const bool outside = index < 0 || static_cast<size_t>(index) >= layout.count();
  return {
      fmt::format("{}{}{}", outside ? "out of bounds: " : "",
                  message.heading.substr(0, message.heading.rfind("global memory")), buffer->name),
      fmt::format("[{}]{}", index,
                  outside ? fmt::format(", where {} has {}", buffer->name, counted(layout.count(), "element")) : "")};
}

bool FindingWriter::is_allowed(const OclgrindMessage& message) const {
  const Buffer* buffer = buffer_of(message);
  return std::ranges::any_of(job_.allowed_findings, [&](const AllowedFinding& allowed) {
    const auto is_there = [&](const SourcePlace& each) {
      return each.place.line == allowed.line && (allowed.file.empty() || is_called(each.place.file, allowed.file));
    };
    return allowed.kind == kind_of(message) &&
           (allowed.buffer.empty() || (buffer != nullptr && buffer->name == allowed.buffer)) &&
           (allowed.line == 0 || std::ranges::any_of(places_of(message), is_there));
  });
}

std::string FindingWriter::key_to_allow(const OclgrindMessage& message) const {
  const Buffer* buffer = buffer_of(message);
  const std::vector<SourcePlace>& places = places_of(message);
  if (kind_of(message).empty() || (buffer == nullptr && places.empty())) return "";
  std::string where = buffer != nullptr ? fmt::format(R"("buffer": "{}")", buffer->name)
                                        : fmt::format(R"("line": {})", places[0].place.line);
  if (buffer == nullptr && launcher_.builder.files.size() > 1)
    where =
        R"("line": )" + json_quoted(fmt::format("{}:{}", short_name_of(places[0].place.file, launcher_.builder.files),
                                                places[0].place.line));
  return fmt::format(R"("sanitize": {{"allow": [{{"kind": "{}", {}}}]}})", kind_of(message), where);
}

Error FindingWriter::merged(const std::vector<OclgrindMessage>& messages) const {
  struct Problem {
    const OclgrindMessage* first;
    size_t times;
  };
  std::vector<Problem> problems;
  std::map<std::string, size_t> numbers;
  for (const OclgrindMessage& message : messages) {
    std::string key = message.kernel + what_and_where(message).first;
    for (const OclgrindMessage::Place& place : message.places) key += fmt::format(":{}:{}", place.file, place.line);
    const auto [entry, is_new] = numbers.try_emplace(key, problems.size());
    ++(is_new ? problems.emplace_back(Problem{&message, 0}) : problems[entry->second]).times;
  }
  std::string text = fmt::format("Oclgrind found {}", counted(problems.size(), "problem"));
  std::vector<Finding> findings;
  for (const Problem& problem : std::span(problems).first(std::min(problems.size(), findings_shown))) {
    const auto [what, where] = what_and_where(*problem.first);
    const std::vector<SourcePlace>& places = places_of(*problem.first);
    const FilePlace main = places.empty() ? FilePlace{} : places[0].place;
    Strings lines{fmt::format("{}: {}{} ({})", places.empty() ? problem.first->kernel : main.text(), what, where,
                              counted(problem.times, "time"))};
    for (const SourcePlace& each : places)
      lines.push_back(fmt::format("{}    {}", each.place == main ? "" : fmt::format("  with {}:\n", each.place.text()),
                                  trim(each.line)));
    if (const std::string key = key_to_allow(*problem.first); !key.empty()) lines.push_back("  if it is meant: " + key);
    text += "\n" + findings.emplace_back(Finding{main, join(lines, "\n")}).text;
  }
  return {Status::failed, text, findings};
}

Error FindingWriter::lack(const OclgrindMessage& failure) const {
  const std::string& cause = failure.heading;
  const std::string last_word = cause.substr(cause.rfind(' ') + 1);
  std::string what = fmt::format("gave up on {} ({})", failure.kernel, cause);
  const auto lacks = [&](std::string_view thing) {
    what = fmt::format("lacks {}, which {} uses", thing, failure.kernel);
  };
  if (cause.starts_with("Undefined external function")) lacks("the function " + last_word);
  if (cause == "Unsupported float size: 2 bytes") lacks("half arithmetic");
  if (last_word == "addrspacecast") lacks("the generic address space");
  const std::vector<SourcePlace>& places = places_of(failure);
  const std::string text = fmt::format("Oclgrind {}, so the kernel is neither cleared nor accused", what);
  return places.empty() ? Error(Status::error, text) : Error(Status::error, places[0].place, text);
}

}  // namespace clrun
