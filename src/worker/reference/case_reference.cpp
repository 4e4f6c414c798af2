#include "worker/reference/case_reference.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/errands.hpp"
#include "worker/reference/kernel_reference.hpp"
#include "worker/reference/shared_outputs.hpp"

namespace clrun {
namespace {

uint64_t digest_of_texts(const Job& job) {
  uint64_t digest = mix(digest_of(job.file->text), job.file->path);
  for (const std::shared_ptr<const TextFile>& base : job.bases) digest = mix(digest, digest_of(base->text));
  return digest;
}

uint64_t digest_of_all(const Strings& files, Disk& disk) {
  Home* const home = home_of(disk);
  if (home == nullptr) return digest_of_files(files, disk);
  uint64_t digest = 0;
  for (const std::string& path : files) digest = mix(digest, home->digest_of_file(path));
  return digest;
}

}  // namespace

std::string CaseReference::title() const {
  return (role_ == Role::reference ? "the reference " : "the job as the reference, with ") + source_->name;
}

void CaseReference::run(const ReferenceInput& input) {
  const Timeline::Aside aside(input.setup.timeline, source_->name);
  try {
    std::string key = source_->prepare(input);
    if (options_.origin.keeps_references()) {
      key = fmt::format("{}\n{:x} {:x}\n{}", source_->name, digest_of_texts(input.setup.job),
                        digest_of_starts(input.buffers), key);
      if (latest_ && latest_->key == key &&
          latest_->digest_of_files == digest_of_all(latest_->files, source_->location.disk())) {
        known_ = latest_;
        return;
      }
    }
    latest_.reset();
    learn(input, std::move(key));
  } catch (const std::exception&) {
    // Only the kernel under test can have a wrong result.
    const Error error = as_error(std::current_exception());
    const Error headed(
        error.status() == Status::failed ? Status::error : error.status(), source_->location.place(),
        fmt::format("{} {}:{}{}", title(), error.status() == Status::build_error ? "does not build" : "failed",
                    error.findings().empty() && error.status() != Status::build_error ? " " : "\n", error.what()));
    std::vector<Finding> findings = headed.findings();
    std::ranges::copy(error.findings(), std::back_inserter(findings));
    throw Error(headed.status(), headed.what(), findings);
  }
}

void CaseReference::consult(const ReferenceInput& input) {
  if (!known_) run(input);
  if (!known_->results.empty() || role_ == Role::against) return;
  // Kernels or C that change nothing may be saying that nothing is to change. In Python it is mostly a missing return.
  const bool is_python = std::holds_alternative<reference::Python>(input.setup.job.reference->form);
  const auto wants_an_answer = [&](Buffer& buffer) {
    return buffer.layout().count() > 0 && (!start_of(buffer) || (is_python && has_changed(input.buffers, buffer)));
  };
  if (std::ranges::none_of(input.buffers.all(), wants_an_answer)) return;
  source_->location.raise(
      Status::inconclusive, "the reference {} gives nothing: it returns no array and writes no buffer\n    {}",
      source_->name,
      is_python ? "return the result, or a dict of results" : R"(if it adds to an output, give that "fill": 0)");
}

ReferenceOutputs CaseReference::ask(const ReferenceInput& input, const std::string& key) {
  if (options_.origin.search_id == 0 || !options_.uses_cache || !source_->computes()) return source_->answer(input);
  const std::string shared_key =
      fmt::format("{} {} {}", options_.origin.search_id, static_cast<int>(input.marker), key);
  if (std::optional<ReferenceOutputs> shared = shared_outputs(shared_key, input.buffers)) return std::move(*shared);
  ReferenceOutputs answers = source_->answer(input);
  share_outputs(shared_key, input.buffers, answers);
  return answers;
}

void CaseReference::learn(const ReferenceInput& input, std::string key) {
  const ReferenceOutputs answers = ask(input, key);
  const auto is_unsure = [&](const ReferenceOutput& answer) {
    return ReferenceBuffer::needs_second_run(input.buffers[answer.name].layout(), answer);
  };
  ReferenceOutputs second;
  if (std::ranges::any_of(answers, is_unsure)) {
    const MutedOutput muted;
    second = ask({input.setup, input.buffers, input.launcher, Marker::second}, key);
  }
  known_ = std::make_shared<KeptResults>(KeptResults{std::move(key),
                                                     source_->files,
                                                     0,
                                                     {input.buffers.starts(), answers, second, source_->computes()},
                                                     source_->digest_of_code});
  if (!options_.origin.keeps_references()) return;
  known_->digest_of_files = digest_of_all(known_->files, source_->location.disk());
  latest_ = known_;
}

const ReferenceBuffer* CaseReference::given(const std::string& name) const { return known_->results.find(name); }

ContentsPtr CaseReference::contents_of(const Buffer& buffer) const {
  if (const ReferenceBuffer* expected = given(buffer.name)) return expected->contents;
  const ContentsPtr start = start_of(buffer);
  if (!start) refuse("{} gives nothing for {}", title(), buffer.name);
  return ReferenceBuffer(buffer.start(), {buffer.name, copy_of(*start), std::nullopt}, nullptr).contents;
}

CheckResult CaseReference::settle(const ReferenceInput& input,
                                  const std::function<CheckResult(bool in_double)>& check) {
  return known_->results.settle(
      {input.buffers.starts(), check,
       [&](const std::string& name) { return input.buffers.current(input.buffers[name]); },
       [&](const Perturbation& perturbation) {
         return try_on({input.setup, input.buffers, input.launcher, input.marker, &perturbation});
       }});
}

std::optional<ReferenceOutputs> CaseReference::try_on(const ReferenceInput& input) {
  const Timeline::Aside aside(input.setup.timeline, source_->name);
  const MutedOutput muted;
  try {
    return source_->answer(input);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

const KernelReference* CaseReference::kernels() const { return dynamic_cast<const KernelReference*>(source_.get()); }

}  // namespace clrun
