#include "worker/build/user_program.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "source/text/build_log.hpp"
#include "source/text/code_digest.hpp"
#include "source/text/stray_doubles.hpp"
#include "worker/build/copy_support.hpp"

namespace clrun {

UserProgram::UserProgram(Device& device, Source source, BuildSettings settings, std::vector<Question> expected)
    : device_(device), source_(std::move(source)), settings_(std::move(settings)) {
  first_ = std::make_unique<Attempt>(*this, std::move(expected));
}

void UserProgram::finish_build() {
  // A question that is wrongly expected costs only the compiler's first pass.
  for (std::unique_ptr<Attempt> attempt = std::move(first_); !program_;) {
    paths_ = attempt->handover.paths;
    program_ = finish(*attempt);
    std::vector<Question> left = std::move(attempt->questions);
    attempt.reset();
    if (!program_) attempt = std::make_unique<Attempt>(*this, std::move(left));
  }
  std::ranges::copy_if(program_->kernels(), std::back_inserter(kernels_),
                       [](const Signature& kernel) { return kernel.name != probe_name; });
  warnings = build_warnings(source_, paths_, program_->log());
  if (settings_.options.find("-cl-single-precision-constant") != std::string::npos) return;
  if (const std::optional<std::string> note = stray_double_in(source_)) notes.push_back(*note);
}

ProgramInput UserProgram::input_for(const std::vector<Question>& questions, const Handover& handover) const {
  ProgramInput input{.text = handover.text,
                     .options = std::string(trim(settings_.options + " " + handover.options_for_driver())),
                     .cache = settings_.cache,
                     .is_verbose = settings_.is_verbose && !program_};
  if (source_.compiled) {
    input.form = source_.compiled->spirv_version.empty() ? ProgramInput::Form::binary : ProgramInput::Form::spirv;
    input.constants = source_.compiled->constants;
  } else if (device_.quirks().keeps_stale_logs) {
    input.options += fmt::format(" -DCLRUN_TEXT=0x{:x}", digest_of(handover.text));
  }
  for (const Handover& unit : handover.linked) {
    const Source& own = source_.linked[input.linked.size()];
    // As for the program's own text, no cache of a driver's looks into headers, and not every one at lines.
    input.linked.push_back(
        {unit.text, fmt::format("{} {} -DCLRUN_HEADERS=0x{:x}", own.options_to_link, unit.options_for_driver(),
                                mix(own.digest_of_headers(), unit.text))});
  }
  // The empty line ends a last line that is continued.
  if (!questions.empty())
    input.text += fmt::format("\n{}\n{}", Source::line_directive(source_.lines.size() + 2),
                              probe_text(questions, names_of(source_.parameter_types), device_.info().has_long()));
  return input;
}

/// Null if it has failed, and fewer of its questions are left to try with.
std::unique_ptr<Program> UserProgram::finish(Attempt& attempt) {
  auto& [questions, handover, pending] = attempt;
  std::unique_ptr<Program> program;
  try {
    program = pending.take();
  } catch (const Error& error) {
    if (error.status() != Status::build_error) throw;
    if (!questions.empty() && drop_unanswerable(questions, handover, error.what())) return nullptr;
    throw build_error(source_, handover.paths, error.what());
  }
  // A header may have changed meanwhile.
  if (source_.is_current()) program->keep();
  if (questions.empty()) return program;
  const std::vector<Answer> answers = run_probe(device_, *program, questions);
  for (size_t i = 0; i < questions.size(); ++i) answers_[questions[i]] = answers[i];
  return program;
}

/// False if the probe has had no part in a failure.
bool UserProgram::drop_unanswerable(std::vector<Question>& questions, const Handover& handover, std::string_view log) {
  const std::vector<LoggedError> errors = errors_in(source_, handover.paths, log);
  const auto is_the_users = [&](const LoggedError& error) { return error.line <= source_.lines.size(); };
  if (!errors.empty() && std::ranges::all_of(errors, is_the_users)) return false;
  const size_t first_line = source_.lines.size() + 2 +
                            static_cast<size_t>(std::ranges::count(
                                probe_text({}, names_of(source_.parameter_types), device_.info().has_long()), '\n'));
  for (const LoggedError& error : errors) {
    if (error.line - first_line < questions.size())
      answers_.try_emplace(questions[error.line - first_line], Answer{{}, error.message});
  }
  const size_t dropped =
      std::erase_if(questions, [&](const Question& question) { return answers_.contains(question); });
  if (dropped == 0 || std::ranges::any_of(errors, is_the_users)) questions.clear();
  return true;
}

uint64_t UserProgram::digest_of_code(const std::string& kernel) {
  const auto [entry, is_new] = digests_of_code_.try_emplace(kernel);
  if (is_new) entry->second = clrun::digest_of_code(source_, kernel);
  return entry->second;
}

bool UserProgram::may_use(const std::string& kernel, const std::string& parameter) {
  const auto [entry, is_new] = names_in_kernels_.try_emplace(kernel);
  if (is_new) entry->second = names_in_function(source_, kernel);
  return !entry->second || parameter.empty() || entry->second->contains(parameter);
}

const ReadProgram& UserProgram::read(const std::string& kernel, bool uses_cache) {
  std::unique_ptr<ReadProgram>& reading = readings_[kernel];
  if (!reading) reading = read_kernel(device_, source_, kernel, settings_.options, uses_cache);
  return *reading;
}

bool UserProgram::seems_faulty() const {
  return std::ranges::any_of(readings_, [](const auto& each) { return each.second && !each.second->error.empty(); });
}

bool UserProgram::start_checked_kernel(const std::string& name, const checked::CopyOptions& options, bool uses_cache) {
  const auto [entry, is_new] = checked_kernels_.try_emplace({name, options});
  if (!is_new) return false;
  auto& [kernel, refusal] = entry->second;
  try {
    if (!device_.info().has_long()) refuse("the device has no 64-bit integers");
    kernel = std::make_unique<CheckedKernel>(read(name, uses_cache), name, options);
    kernel->start_build(device_, settings_.options, uses_cache);
  } catch (const std::exception&) {
    refusal = Error(Status::invalid, as_error(std::current_exception()).what());
  }
  return !refusal && !kernel->pending->is_cached;
}

const CheckedKernel& UserProgram::checked_kernel(const std::string& name, const checked::CopyOptions& options,
                                                 bool uses_cache) {
  start_checked_kernel(name, options, uses_cache);
  auto& [kernel, refusal] = checked_kernels_.at({name, options});
  try {
    if (!refusal) kernel->finish_build();
  } catch (const std::exception&) {
    refusal = Error(Status::invalid, as_error(std::current_exception()).what());
  }
  if (refusal) throw Error(*refusal);
  return *kernel;
}

Settings UserProgram::checked_texts() const {
  Settings texts;
  for (const auto& [key, checked] : checked_kernels_) {
    if (checked.kernel && !key.second.traces) texts.push_back({key.first, checked.kernel->copy.text});
  }
  return texts;
}

void UserProgram::ask(std::vector<Question> questions) {
  std::ranges::sort(questions);
  questions.erase(std::unique(questions.begin(), questions.end()), questions.end());
  std::erase_if(questions, [&](const Question& question) { return answers_.contains(question); });
  if (questions.empty()) return;
  for (std::vector<Question> left = questions; !left.empty();) {
    Attempt attempt(*this, left);
    left = finish(attempt) ? std::vector<Question>() : attempt.questions;
  }
  for (const Question& question : questions)
    answers_.try_emplace(question, Answer{{}, "the compiler cannot be asked about types"});
}

const Answer& UserProgram::answer(const Question& question) {
  ask({question});
  return answers_.at(question);
}

}  // namespace clrun
