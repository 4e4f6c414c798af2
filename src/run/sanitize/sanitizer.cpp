#include "run/sanitize/sanitizer.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <set>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "platform/pages.hpp"
#include "platform/process.hpp"

namespace clrun {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t findings_shown = 10;
/// An address of Oclgrind's is a buffer's number above an offset of this many bits.
constexpr int offset_bits = 48;

std::string log_path() {
  static const Descriptor log = memory_file();
  return path_of(log);
}

/// One message of the log: a heading, and indented lines below it.
struct Message {
  std::string_view heading;
  std::string kernel;
  std::set<std::tuple<std::string, size_t, size_t>> places;  ///< Files, lines and columns, as the compiler has them.
};

template <class Number>
Number number_after(std::string_view text, std::string_view label, int base = 10) {
  Number number = 0;
  if (const size_t at = text.find(label); at != none)
    std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number, base);
  return number;
}

std::vector<Message> messages_in(std::string_view log) {
  std::vector<Message> messages;
  for (const std::string_view line : split(log, '\n')) {
    const std::string_view text = trim(line);
    if (text.empty()) continue;
    if (line[0] != '\t' || messages.empty()) messages.push_back({text, "", {}});
    if (text.starts_with("Kernel:")) messages.back().kernel = trim(text.substr(7));
    if (text.starts_with("At line"))
      messages.back().places.emplace(text.substr(text.find(") of ") + 5, text.size() - text.find(") of ") - 6),
                                     number_after<size_t>(text, "At line "), number_after<size_t>(text, "(column "));
  }
  return messages;
}

/// Puts Oclgrind's messages into the job's terms.
class Translator {
 public:
  Translator(const Context& context, Execution& execution) : launcher_(execution.launcher) {
    Program program(context.session.device,
                    "__kernel void where(__global char* p, __global ulong* out) { *out = (ulong)p; }", "", false);
    const std::unique_ptr<Memory> out = allocate(context.session.device, Layout(Type(Scalar::u64), {1}), {}, false);
    for (const Buffer& buffer : execution.buffers.all()) {
      if (!buffer.home->has_memory() || buffer.is_image()) continue;
      Kernel kernel = program.kernel("where");
      kernel.set_memory(0, &buffer.home->memory());
      kernel.set_memory(1, out.get());
      kernel.launch({{1}, {}, {}});
      uint64_t address = 0;
      std::memcpy(&address, out->read(0, 1).data.get(), sizeof address);
      buffers_[address >> offset_bits] = &buffer;
    }
  }

  /// "invalid read of size 4", and "at x[16], where x has 16 elements".
  [[nodiscard]] std::pair<std::string, std::string> what_and_where(const Message& message) const {
    const std::string heading = lowercase(message.heading);
    const size_t label = heading.find(" memory address");
    if (label == none) return {heading, ""};
    const size_t space = heading.rfind(' ', label - 1);
    const auto address = number_after<uint64_t>(heading, "address 0x", 16);
    // An offset below 0 borrows from the buffer's number.
    const uint64_t number = (address + (uint64_t{1} << (offset_bits - 1))) >> offset_bits;
    const auto found =
        heading.substr(space + 1, label - space - 1) == "global" ? buffers_.find(number) : buffers_.end();
    if (found == buffers_.end()) return {heading.substr(0, label) + " memory", ""};
    const Layout& layout = found->second->layout();
    const int64_t index =
        static_cast<int64_t>(address - (number << offset_bits)) / static_cast<int64_t>(layout.type().size());
    const bool outside = index < 0 || static_cast<size_t>(index) >= layout.count();
    const std::string& name = found->second->name;
    return {fmt::format("{}{} {}", outside ? "out of bounds: " : "", heading.substr(0, space), name),
            fmt::format("[{}]{}", index,
                        outside ? fmt::format(", where {} has {}", name, counted(layout.count(), "element")) : "")};
  }

  /// Each place of a message, with its line of source.
  [[nodiscard]] std::vector<std::pair<FilePlace, std::string>> places(const Message& message) const {
    std::vector<std::pair<FilePlace, std::string>> found;
    for (const std::shared_ptr<UserProgram>& program : launcher_.programs) {
      if (find_named(program->kernels(), message.kernel) == nullptr || !found.empty()) continue;
      for (const auto& [file, line, column] : message.places) {
        if (const auto place = program->locate(file, line, std::max<size_t>(column, 1)))
          found.emplace_back(place->place, trim(place->line));
      }
    }
    return found;
  }

 private:
  const Launcher& launcher_;
  std::map<uint64_t, const Buffer*> buffers_;
};

Error merged_findings(const std::vector<Message>& messages, const Translator& translator) {
  struct Problem {
    const Message* first;
    size_t times;
  };
  std::vector<Problem> problems;
  std::map<std::string, size_t> numbers;
  for (const Message& message : messages) {
    std::string key = message.kernel + translator.what_and_where(message).first;
    for (const auto& place : message.places) key += fmt::format(":{}", std::get<1>(place));
    const auto [entry, is_new] = numbers.try_emplace(key, problems.size());
    ++(is_new ? problems.emplace_back(Problem{&message, 0}) : problems[entry->second]).times;
  }
  std::string text = fmt::format("Oclgrind found {}", counted(problems.size(), "problem"));
  std::vector<Finding> findings;
  for (const Problem& problem : std::span(problems).first(std::min(problems.size(), findings_shown))) {
    const auto [what, where] = translator.what_and_where(*problem.first);
    const auto places = translator.places(*problem.first);
    const FilePlace main = places.empty() ? FilePlace{} : places[0].first;
    Strings lines{fmt::format("{}: {}{} ({})", places.empty() ? problem.first->kernel : main.text(), what, where,
                              counted(problem.times, "time"))};
    for (const auto& [place, code] : places)
      lines.push_back(place == main ? "    " + code : fmt::format("  with {}:\n    {}", place.text(), code));
    text += "\n" + findings.emplace_back(Finding{main, join(lines, "\n")}).text;
  }
  return {Status::failed, text, findings};
}

}  // namespace

void prepare_sanitizer() {
  set_variable("OCLGRIND_LOG", log_path());
  set_variable("OCLGRIND_DATA_RACES", "1");
  set_variable("OCLGRIND_UNINITIALIZED", "1");
  // One race can give a message for every work-item.
  set_variable("OCLGRIND_MAX_ERRORS", "5000");
}

void report_sanitizer_findings(const Context& context, Execution& execution, Strings& warnings) {
  if (context.session.device.info().platform != "Oclgrind")
    raise(Status::error, "--sanitize could not start Oclgrind, so nothing was sanitized");
  const std::string log = read_file(log_path(), limits::buffer_bytes);
  if (const size_t fatal = log.find("OCLGRIND FATAL ERROR"); fatal != none) {
    raise(Status::error, "Oclgrind itself failed, so the kernel is neither cleared nor accused:\n{}",
          trim(log.substr(fatal, 400)));
  }
  std::vector<Message> messages = messages_in(log);
  std::erase_if(messages, [](const Message& message) { return message.heading.starts_with("Oclgrind:"); });
  // Oclgrind can take an image's size for uninitialised, and with it all that is computed from it.
  const bool asks_image_size = std::ranges::any_of(
      execution.launcher.programs, [](const auto& built) { return built->source().text.find("get_image_") != none; });
  if (asks_image_size && std::erase_if(messages, [](const Message& message) {
                           return message.heading.find("ninitialized") != none;
                         }) > 0) {
    warnings.emplace_back(
        "uninitialised values were not looked for: Oclgrind reports false ones in programs that call get_image_width "
        "or its kin");
  }
  if (!messages.empty()) throw merged_findings(messages, Translator(context, execution));
}

}  // namespace clrun
