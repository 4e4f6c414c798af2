#include "capture/kernel_builds.hpp"

#include <algorithm>

#include "capture/kept_program.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {
namespace {

KernelBuild build_of(const Job& job) {
  const BuildSpec& program = job.captured->program.is_empty() ? job.program : job.captured->program;
  KernelBuild build;
  if (program.is_compiled()) build.digest = digest_of_files({program.sources[0].path});
  const auto add = [&](const std::string& text) {
    TokenizedC tokens = tokenize_c(text);
    tokens.directives.push_back(std::move(tokens.code));
    for (const CTokens& run : tokens.directives) {
      for (size_t at = 0; at < run.size(); ++at) {
        const uint64_t phrase = digest_of(spelling_of(run, at, std::min(at + 3, run.size())));
        build.phrases.insert(phrase);
        build.digest = mix(build.digest, phrase);
      }
    }
  };
  for (const KeptSource& source :
       program.is_compiled() ? std::vector<KeptSource>() : keep_sources(program, job.file->path)) {
    add(source.text);
    std::ranges::for_each(source.headers, add, &spool::NamedText::text);
    std::ranges::for_each(source.words, add);
  }
  return build;
}

size_t count_shared(const std::set<uint64_t>& one, const std::set<uint64_t>& other) {
  return static_cast<size_t>(std::ranges::count_if(one, [&](uint64_t each) { return other.contains(each); }));
}

bool are_called_alike(const KernelBuild& one, const KernelBuild& other) {
  return count_shared(one.calls, other.calls) > 0;
}

}  // namespace

uint64_t KernelBuilds::add(const Job& job, const JsonValue& members) {
  KernelBuild build = build_of(job);
  build.job = members;
  auto own = std::ranges::find(all_, build.digest, &KernelBuild::digest);
  if (own == all_.end()) own = all_.insert(own, std::move(build));
  uint64_t call = 0;
  for (const char* key : {"args", "global", "local", "offset"})
    call = mix(call, json_line(members.value(key, JsonValue())));
  own->calls.insert(call);
  return own->digest;
}

const KernelBuild* KernelBuilds::find(uint64_t digest) const {
  const auto found = std::ranges::find(all_, digest, &KernelBuild::digest);
  return found == all_.end() ? nullptr : &*found;
}

/// Not if the program now launches it where it has launched another.
bool KernelBuilds::still_has(const KernelBuild& later) const {
  const KernelBuild* same = find(later.digest);
  const auto is_in_its_place = [&](const KernelBuild& other) { return are_called_alike(other, later); };
  return same != nullptr && (is_in_its_place(*same) || std::ranges::none_of(all_, is_in_its_place));
}

const KernelBuild* KernelBuilds::successor_of(uint64_t digest, const KernelBuilds& later) const {
  const KernelBuild& old = *find(digest);
  const auto rank = [&](const KernelBuild& each) {
    return std::pair(!are_called_alike(old, each),
                     old.phrases.size() + each.phrases.size() - 2 * count_shared(old.phrases, each.phrases));
  };
  const KernelBuild* best = nullptr;
  for (const KernelBuild& each : later.all_) {
    if (still_has(each)) {
      if (each.digest == digest) return &each;
    } else if (best == nullptr || rank(each) < rank(*best)) {
      best = &each;
    }
  }
  return best;
}

}  // namespace clrun
