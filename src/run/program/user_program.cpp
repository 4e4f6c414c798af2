#include "run/program/user_program.hpp"

#include <cstring>

#include "base/clock.hpp"
#include "base/files.hpp"
#include "job/source/build_log.hpp"
#include "job/source/c_text.hpp"

namespace clrun {

UserProgram::UserProgram(Device& device, Source source, std::string options, bool cache, bool keeps_log)
    : device_(device), source_(std::move(source)), options_(std::move(options)), cache_(cache) {
  try {
    program_ = std::make_unique<Program>(device, source_.text, options_, cache, keeps_log);
  } catch (const Error& error) {
    if (error.status() != Status::build_error) throw;
    throw build_error(source_, error.what());
  }
}

std::optional<std::vector<uint64_t>> UserProgram::probe(const std::string& statements, size_t count, std::string* log) {
  if (const auto known = probed_.find(statements); known != probed_.end()) return known->second;
  std::optional<Program> extended;
  try {
    extended.emplace(
        device_,
        fmt::format("{}\n__kernel void clrun_probe(__global ulong* clrun_out) {{\n{}}}\n", source_.text, statements),
        options_, cache_);
  } catch (const Error& error) {
    if (log != nullptr) *log = error.what();
    return std::nullopt;
  }
  const Layout layout(Type(Scalar::u64), {count});
  const std::unique_ptr<Memory> out = allocate(device_, layout, {}, false);
  out->write([&](std::byte* to, size_t /*first*/, size_t /*count*/) { std::memset(to, 0, layout.bytes()); });
  Kernel kernel = extended->kernel("clrun_probe");
  kernel.set_memory(0, out.get());
  kernel.launch({{1}, {1}, {}});
  std::vector<uint64_t> values(count);
  std::memcpy(values.data(), out->read(0, count).data.get(), layout.bytes());
  return probed_[statements] = values;
}

std::shared_ptr<UserProgram> BuildCache::build(Source source, const BuildSpec& spec, const std::string& more_options,
                                               bool cache, bool keeps_log) {
  constexpr size_t most_kept = 64;
  Strings options = spec.options;
  options.push_back(more_options);
  if (source.has_unseen_includes) {
    // Nothing is known about the headers that the driver will read, so no cache may answer, the driver's neither.
    cache = false;
    options.push_back(fmt::format("-DCLRUN_BUILD={:.0f}", 1e9 * now()));
    Strings folders = spec.include_folders;
    for (const std::string& file : source.names) folders.push_back(path_from(folder_of(file), "."));
    for (const std::string& folder : folders) {
      // A space in an option crashes some drivers, and quotes fail on others.
      if (folder.find(' ') == std::string::npos) options.push_back("-I" + folder);
    }
  }
  const std::string joined(trim(join(options, " ")));
  if (built_.size() >= most_kept) built_.clear();
  Entry& entry = built_[joined + "\n" + source.text];
  if (!entry.program) entry.keeps_state = may_keep_state(source.text);
  if (!entry.program || (entry.keeps_state && entry.run != run_)) {
    // PoCL keeps the variables with the machine code, which it shares between programs of the same text.
    if (entry.keeps_state && stateful_builds_++ > 0)
      source.text += fmt::format("\n__constant int clrun_fresh = {};\n", stateful_builds_);
    entry.program = std::make_shared<UserProgram>(device_, std::move(source), joined, cache, keeps_log);
    entry.run = run_;
  }
  return entry.program;
}

}  // namespace clrun
