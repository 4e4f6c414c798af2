#include "worker/remote/other_host.hpp"

#include "core/base/hash.hpp"
#include "core/protocol/wire_format.hpp"
#include "worker/launch/execution.hpp"
#include "worker/reference/kernel_reference.hpp"

namespace clrun {

/// How the host is to run the steps.
struct HostQuestion {
  Marker marker = Marker::first;
  std::optional<Perturbation> perturbation;
  std::vector<std::pair<std::string, IntegerRange>> integers;
  /// Of what buffers start with. The host makes that itself, but its math library may round otherwise.
  std::vector<std::pair<std::string, uint64_t>> digests;
};

struct HostResult {
  std::string buffer;
  std::optional<std::string> poison;
};

CLRUN_MEMBERS(Perturbation, kind, step, salt, moves_arguments)
CLRUN_MEMBERS(IntegerRange, bits, has_negatives)
CLRUN_MEMBERS(HostQuestion, marker, perturbation, integers, digests)
CLRUN_MEMBERS(HostResult, buffer, poison)

namespace {

std::string_view bytes_at(const std::byte* data, const Layout& layout) {
  return {reinterpret_cast<const char*>(data), layout.bytes()};
}

uint64_t digest_of_contents(Contents& contents) {
  return digest_of(bytes_at(copy_of(contents).get(), contents.layout));
}

Descriptor file_with(const std::byte* data, const Layout& layout) {
  Descriptor file = memory_file();
  fill_draft(file, {bytes_at(data, layout)});
  return file;
}

Array array_in(const Descriptor& file, const std::string& name, const Layout& layout) {
  if (size_of(file) != layout.bytes()) refuse("the two devices lay {} out in different ways", name);
  Array array(layout);
  read_at(file, 0, {reinterpret_cast<char*>(array.data()), layout.bytes()});
  return array;
}

}  // namespace

class OtherHost::Reference : public ExternalReference {
 public:
  Reference(OtherHost& other, const Request& request, const Setup& setup, OtherSide side)
      : ExternalReference("host " + request.options.against.value, Location{setup.job.file, 0}),
        other_(other),
        request_(request),
        own_(setup),
        side_(std::move(side)) {
    request_.options.local = side_.options.local;
    request_.options.device = std::exchange(request_.options.against, {}).device();
    request_.mutant = {};
    request_.timeouts.running = 0;
    request_.wanted = {.details = false};
  }

  std::string prepare(const ReferenceInput& input) override {
    if (side_.take_untuned(own_, input.buffers)) request_.options.set = untuned_settings(request_);
    return fmt::format("{} {}", request_.seed, words_for(request_.options));
  }

  ReferenceOutputs answer(const ReferenceInput& input) override {
    ReferenceOutputs answers;
    const auto errands = [&](const ErrandNote& note, std::vector<Descriptor>& shared) -> std::optional<std::string> {
      if (note.errand == Errand::take_question) return pack(question_for(input));
      if (note.errand == Errand::fetch_start) {
        const ContentsPtr start = input.buffers[note.bytes].first_put;
        invariant(start != nullptr, "only an input is fetched");
        shared.at(0) = file_with(copy_of(*start).get(), start->layout);
        return "";
      }
      if (note.errand != Errand::give_result) return std::nullopt;
      const auto [buffer, poison] = unpack<HostResult>(note.bytes);
      const Layout& layout = input.buffers[buffer].layout();
      answers.push_back({buffer, array_in(shared.at(0), buffer, layout).pages.shared(), std::nullopt});
      if (poison) answers.back().poison = array_in(memory_file(*poison), buffer, Layout(layout.type(), {1}));
      return "";
    };
    const CaseOutcome outcome = ask(Task::give_results, errands);
    files = outcome.files;
    if (outcome.status != Status::passed) throw Error(outcome.status, outcome.message, outcome.findings);
    return answers;
  }

  bool passes_own_checks() override { return ask(Task::run_case, nullptr).status == Status::passed; }

 private:
  static HostQuestion question_for(const ReferenceInput& input) {
    const IntegerRanges& integers = input.setup.fill.integers;
    HostQuestion question{input.marker, {}, {integers.begin(), integers.end()}, {}};
    if (input.perturbation != nullptr) question.perturbation = *input.perturbation;
    for (const Buffer& buffer : input.buffers.all()) {
      if (buffer.first_put && buffer.is_as_initialised)
        question.digests.emplace_back(buffer.name, digest_of_contents(*buffer.first_put));
    }
    return question;
  }

  CaseOutcome ask(Task task, const RemoteWorker::OwnErrands& errands) {
    request_.task = task;
    const Reply reply = other_.link_failure_ ? *other_.link_failure_ : other_.worker_->answer(request_, errands);
    if (reply.link_trouble != LinkTrouble::none) other_.link_failure_ = reply;
    own_.timeline.begin(Work::check);
    return reply.outcome;
  }

  OtherHost& other_;
  Request request_;
  Setup own_;
  OtherSide side_;
};

std::unique_ptr<ExternalReference> OtherHost::reference_for(const Request& request, const Setup& setup,
                                                            OtherSide side) {
  const std::string host = request.options.against.host();
  if (!worker_ || worker_->host() != host) worker_.emplace(host, parent_);
  return std::make_unique<Reference>(*this, request, setup, std::move(side));
}

void OtherHost::end_case(Reply& reply) {
  if (!link_failure_) return;
  reply.link_trouble = link_failure_->link_trouble;
  reply.outcome = std::exchange(link_failure_, std::nullopt)->outcome;
  reply.outcome.host.clear();
}

void give_results(Setup setup, Home& home, CaseOutcome& outcome) {
  const auto question = unpack<HostQuestion>(home.ask(Errand::take_question));
  const std::map<std::string, uint64_t> digests(question.digests.begin(), question.digests.end());
  setup.launch.must_fit = false;
  setup.fill.integers = {question.integers.begin(), question.integers.end()};
  setup.fill.perturbation = question.perturbation ? &*question.perturbation : nullptr;
  setup.fill.correct = [&](const std::string& name, const ContentsPtr& made) {
    if (!made || !digests.contains(name) || digests.at(name) == digest_of_contents(*made)) return made;
    const Descriptor file = memory_file();
    home.ask(Errand::fetch_start, name, {&file});
    return kept_contents(name, array_in(file, name, made->layout));
  };
  Execution execution(setup, PoisonLedger(question.marker));
  execution.replay(setup.params, true);
  append(outcome.files, execution.launcher.builder.files);
  for (const ReferenceOutput& result : results_in(execution.buffers)) {
    const Descriptor file = file_with(result.data.get(), execution.buffers[result.name].layout());
    HostResult about{result.name, std::nullopt};
    if (result.poison) about.poison = bytes_at(result.poison->data(), result.poison->layout);
    home.ask(Errand::give_result, pack(about), {&file});
  }
}

}  // namespace clrun
