#include "worker/build/widened_kernel.hpp"

#include <algorithm>

#include "worker/build/copy_support.hpp"
#include "worker/build/device_types.hpp"

namespace clrun {

WidenedKernel::WidenedKernel(std::shared_ptr<UserProgram> program, const std::string& name, bool uses_cache)
    : original(std::move(program)), read(original->read(name, uses_cache)), survey(widened::survey_of(read)) {
  if (!read.error.empty()) refuse("Clang cannot read the kernel: {}", read.error);
}

const widened::ProbingCopy& WidenedKernel::probing() {
  if (!probing_) probing_ = widened::probing_copy_of(read);
  return *probing_;
}

std::shared_ptr<UserProgram> WidenedKernel::built(bool probes, BuildCache& builds, const Job& job, bool uses_cache) {
  std::shared_ptr<UserProgram>& program = built_[{&builds, probes}];
  if (program) return program;
  if (original->source().may_keep_state()) refuse("the program keeps variables of its own");
  Source source;
  source.text = probes ? probing().text : widened::plain_copy_of(read);
  for (const std::string_view line : split(source.text, '\n'))
    source.lines.push_back({{"the copy", source.lines.size() + 1}, std::string(line)});
  source.parameter_types = original->source().parameter_types;

  Strings options = options_for_copy(read, original->options());
  std::erase_if(options, [&](const std::string& option) {
    return is_fast_math_option(option) || option == "-cl-single-precision-constant" ||
           (option.starts_with("-cl-nv-") && !builds.device().quirks().takes_nvidia_options);
  });
  const BuildSettings settings{.options = join(options, " "), .cache = uses_cache};
  try {
    return program = builds.build(source, settings, expected_questions(source, job.structs));
  } catch (const Error& error) {
    if (error.status() != Status::build_error) throw;
    refuse_build("the copy", error);
  }
}

std::string WidenedKernel::site(size_t number) {
  constexpr size_t longest_line = 100;
  const std::optional<SourcePlace> where = read.place_of(probing().sites.at(number));
  if (!where) return "";
  const std::string_view line = trim(where->line);
  return line.size() > longest_line ? where->place.text() : fmt::format("{}: {}", where->place.text(), line);
}

}  // namespace clrun
