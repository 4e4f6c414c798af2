#include "capture/trials.hpp"

#include <algorithm>

#include "capture/job_edits.hpp"
#include "capture/launch_keys.hpp"
#include "capture/program_keys.hpp"
#include "core/base/scratch.hpp"
#include "core/data/formats.hpp"

namespace clrun {
namespace {

/// An integer stays small, since the kernel may count from it or index with it.
void fill_with_markers(const Layout& layout, std::byte* data) {
  constexpr double real_marker = 12288;
  constexpr Cell whole_marker = 3;
  const std::vector<Leaf>& leaves = layout.type().leaves();
  for (size_t value = 0; value < layout.values(); ++value)
    layout.write(data, value, is_float(leaves[value % leaves.size()].scalar) ? cell_of(real_marker) : whole_marker);
}

/// Whether a run has given the recorded values, or left what it has started from in place of their zeros.
bool agrees(const RecordedBuffer& buffer, const Array& got, bool has_markers) {
  const auto at = [&](size_t side, size_t value) {
    return buffer.layout.read(reinterpret_cast<const std::byte*>(buffer.bytes[side].data()), value).cell;
  };
  for (size_t value = 0; value < buffer.layout.values(); ++value) {
    const Cell own = got.read(value).cell;
    if (own != at(1, value) && !(has_markers && own == at(0, value) && at(1, value) == 0)) return false;
  }
  return true;
}

}  // namespace

CaseOutcome Trials::run(JsonValue job, const std::string& device, const Wanted& wanted) {
  for (const char* key : {"extends", "reference", "captured"}) job.erase(key);
  Request request;
  request.job = {store_.path_of("job.json"), json_line(job)};
  request.options = {.device = device, .sanitize = Sanitize::none};
  request.wanted = wanted;
  request.uses_cache = uses_cache_;
  return runner_.ask(request).outcome;
}

CaseOutcome Trials::run(const spool::LaunchFile& file, const Wanted& wanted) {
  const CaptureStore::Loan loan(store_);
  const spool::Launch& launch = file.launch();
  JsonValue job = store_as_captured(*programs_.find(launch.program), launch, store_);
  job.update(store_launch(file, false, describer_.types_of(job, launch).parameters, store_).members);
  return run(std::move(job), launch.device, wanted);
}

std::vector<uint8_t> Trials::reach_of(const spool::LaunchFile& file) {
  return run(file, {.details = false, .reach = true}).reached;
}

std::vector<uint8_t> Trials::reach_of(const std::string& job, const std::string& device) {
  return run(as_captured(JobEdits(store_.path_of(job)).at({})), device, {.details = false, .reach = true}).reached;
}

void Trials::replace_zeros(const spool::LaunchFile& file, const std::vector<RecordedBuffer>& buffers,
                           const RecordedBuffer& output) {
  const size_t memory = file.launch().arguments[output.uses[0].argument].memory;
  const std::span<std::byte> before = file.contents(memory, spool::LaunchFile::before);
  if (!file.launch().memories[memory].is_unwritten || !output.may_change ||
      output.bytes[0].find_first_not_of('\0') != std::string_view::npos)
    return;
  const ScratchFolder scratch;
  Wanted wanted{.details = false};
  for (const RecordedBuffer& buffer : buffers) {
    if (buffer.may_change && !buffer.placement.image)
      wanted.save.push_back({buffer.name, path_in(scratch.make(), buffer.name + ".npy")});
  }
  fill_with_markers(output.layout, before.data());
  std::optional<Array> result;
  try {
    bool all_agree = run(file, wanted).status == Status::passed;
    for (const auto& [name, path] : all_agree ? wanted.save : Settings()) {
      const RecordedBuffer& buffer = *find_named(buffers, name);
      const Array got = read_data({path}, buffer.layout.type(), buffer.layout.shape());
      all_agree &= agrees(buffer, got, &buffer == &output);
      if (&buffer == &output) result = got;
    }
    if (!all_agree) result.reset();
  } catch (...) {
    std::ranges::fill(before, std::byte{0});
    throw;
  }
  if (result)
    std::copy_n(result->data(), output.layout.bytes(), file.contents(memory, spool::LaunchFile::after).data());
  if (!result) std::ranges::fill(before, std::byte{0});
}

void Trials::replace_zeros(const spool::LaunchFile& file) {
  const spool::Launch& launch = file.launch();
  const std::shared_ptr<const KeptProgram> program = programs_.find(launch.program);
  if (!program->obstacle.empty()) return;
  const KernelTypes& types = [&]() -> const KernelTypes& {
    const CaptureStore::Loan loan(store_);
    return describer_.types_of(store_as_captured(*program, launch, store_), launch);
  }();
  const RecordedBuffers buffers(file, true, types.parameters);
  for (const RecordedBuffer& buffer : buffers.all) replace_zeros(file, buffers.all, buffer);
}

}  // namespace clrun
