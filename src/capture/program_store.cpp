#include "capture/program_store.hpp"

#include <filesystem>

#include "capture/spool/encoding.hpp"
#include "capture/spool/files.hpp"
#include "core/base/cache.hpp"
#include "core/base/hash.hpp"
#include "job/compiler_options.hpp"
#include "job/job.hpp"

namespace clrun {
namespace {

std::string origin_key(const std::string& binary) {
  return fmt::format("{} {} {}", KeptProgram::format, binary.size(), digest_of(binary));
}

KeptProgram not_kept(std::string_view cause) {
  KeptProgram program;
  program.obstacle = fmt::format("its program could not be kept: {}", cause);
  return program;
}

}  // namespace

ProgramStore::ProgramStore(spool::Ledger& ledger, bool uses_cache)
    : ledger_(ledger),
      folder_(ledger.folder.data()),
      uses_cache_(uses_cache),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          take_new();
          std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
      }) {}

std::shared_ptr<const KeptProgram> ProgramStore::find(uint64_t number) {
  take_new();
  const std::scoped_lock lock(mutex_);
  return programs_.contains(number) ? programs_.at(number) : std::make_shared<KeptProgram>(not_kept("it is lost"));
}

void ProgramStore::take_new() {
  const std::scoped_lock lock(mutex_);
  for (const uint64_t number : spool::numbers_in(folder_, spool::program_ending)) {
    const std::string path = spool::path_in(folder_, number, spool::program_ending);
    try {
      programs_[number] = std::make_shared<KeptProgram>(keep(spool::read_program(path), number));
    } catch (const std::exception& error) {
      programs_[number] = std::make_shared<KeptProgram>(not_kept(error.what()));
    }
    std::string headers;
    for (const KeptSource& source : programs_[number]->sources) spool::encode(source.headers, headers);
    ledger_.digests_of_headers[number % ledger_.digests_of_headers.size()] = digest_of(headers);
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
}

KeptProgram ProgramStore::keep(const spool::Program& program, uint64_t number) {
  using Form = spool::Program::Form;
  KeptProgram kept;
  if (program.form == Form::source) {
    kept.sources = {keep_source(program, spool::path_in(folder_, number, ".headers"))};
  } else if (program.form == Form::exported) {
    note_origin(program.text, *programs_.at(program.parts.at(0)));
  } else if (program.form == Form::linked) {
    Strings words = compiler_words_in(program.options);
    std::erase_if(words, std::not_fn(is_fast_math_option));
    for (const uint64_t part : program.parts) {
      if (!programs_.at(part)->obstacle.empty()) return *programs_.at(part);
      for (const KeptSource& source : programs_.at(part)->sources)
        append(kept.sources.emplace_back(source).words, words);
    }
  } else if (const auto origin = program.form == Form::binary ? origin_of(program.text) : std::nullopt) {
    return *origin;
  } else {
    if (program.text.empty()) return not_kept("the driver gives neither its source nor its binary");
    Strings words = compiler_words_in(program.options);
    std::erase_if(words, [](const std::string& word) { return word.starts_with("-I") || word.starts_with("-D"); });
    kept.form = program.form == Form::spirv ? KeptProgram::Form::spirv : KeptProgram::Form::binary;
    kept.sources = {{program.text, {}, {}, words, false}};
    kept.constants = program.constants;
  }
  return kept;
}

void ProgramStore::note_origin(const std::string& binary, const KeptProgram& program) {
  if (!program.obstacle.empty() || program.form == KeptProgram::Form::binary) return;
  origins_[origin_key(binary)] = program;
  std::string bytes;
  spool::encode(program, bytes);
  if (uses_cache_) cache::write("origins", origin_key(binary), bytes);
}

std::optional<KeptProgram> ProgramStore::origin_of(const std::string& binary) const {
  const std::string key = origin_key(binary);
  if (origins_.contains(key)) return origins_.at(key);
  const std::optional<std::string> entry = uses_cache_ ? cache::read("origins", key) : std::nullopt;
  if (!entry) return std::nullopt;
  KeptProgram program;
  std::string_view bytes = *entry;
  spool::decode(bytes, program);
  return program;
}

}  // namespace clrun
