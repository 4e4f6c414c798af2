#include "source/tree/reading_errand.hpp"

#include "core/protocol/wire_format.hpp"

namespace clrun {

/// As much of a Source as Clang needs.
struct SentSource {
  std::string text;
  std::vector<Source::File> files;
  Strings folders;
  std::vector<SentSource> linked;
  std::string options_to_link;
  bool is_incomplete = false;
};

struct ReadingErrand {
  SentSource source;
  std::string device;
  Strings options;
  TextPairs macros;
  Strings kernels;
  bool uses_cache = true;
};

CLRUN_MEMBERS(Source::File, name, path, text, stand_in)
CLRUN_MEMBERS(SentSource, text, files, folders, linked, options_to_link, is_incomplete)
CLRUN_MEMBERS(ReadingErrand, source, device, options, macros, kernels, uses_cache)
CLRUN_MEMBERS(ClangOutput, aliases, texts, tree)

namespace {

SentSource as_sent(const Source& source) {
  SentSource sent{source.text, source.files, source.folders, {}, source.options_to_link, source.is_incomplete};
  for (const Source& unit : source.linked) sent.linked.push_back(as_sent(unit));
  return sent;
}

Source as_received(const SentSource& sent, Disk& disk) {
  Source source;
  source.disk = &disk;
  std::tie(source.text, source.files, source.folders, source.options_to_link, source.is_incomplete) =
      std::tie(sent.text, sent.files, sent.folders, sent.options_to_link, sent.is_incomplete);
  for (const SentSource& unit : sent.linked) source.linked.push_back(as_received(unit, disk));
  return source;
}

}  // namespace

ClangOutput read_at(Home& home, const Source& source, const Dialect& dialect, const Strings& kernels, bool uses_cache) {
  const ReadingErrand errand{as_sent(source), pack(dialect.device),
                             dialect.options, {dialect.macros.begin(), dialect.macros.end()},
                             kernels,         uses_cache};
  return unpack<ClangOutput>(home.ask(Errand::read_with_clang, pack(errand)));
}

std::string read_for_host(std::string_view errand, Disk& disk, const std::function<bool(const std::string&)>& is_lent) {
  const auto asked = unpack<ReadingErrand>(errand);
  const Source source = as_received(asked.source, disk);
  const Dialect dialect{unpack<DeviceInfo>(asked.device), asked.options, {asked.macros.begin(), asked.macros.end()}};
  ClangOutput output;
  const ReadProgram program(source, dialect, asked.kernels, asked.uses_cache, &output);
  for (const std::string& file : program.included()) {
    if (!is_lent(file)) refuse("it includes {}, which is not sent to a host", file);
  }
  return pack(output);
}

}  // namespace clrun
