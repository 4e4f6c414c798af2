#include "capture/layer/programs.hpp"

#include <algorithm>
#include <filesystem>

#include "capture/layer/listener.hpp"
#include "capture/layer/tracked.hpp"
#include "capture/spool/encoding.hpp"
#include "capture/spool/files.hpp"

namespace clrun::layer {
namespace {

using Form = spool::Program::Form;
using Notify = void (*)(cl_program, void*);

auto& programs() { return tracked<cl_program, ProgramFacts>(); }

spool::Program program_of(Form form, std::string text) {
  spool::Program program;
  program.form = form;
  program.text = std::move(text);
  return program;
}

bool may_include(const spool::Program& program) {
  return program.form == Form::source && program.text.find("include") != std::string::npos;
}

/// Returns its number, or 0 if the capture has ended.
uint64_t send(const spool::Program& program) {
  if (ledger().has_ended()) return 0;
  const uint64_t number = ++ledger().programs;
  const std::string path = spool_path(number, spool::program_ending);
  if (!or_end_capture(ledger().launches, [&] { spool::write_program(path, program); })) return 0;
  // Headers may be gone as soon as the build is over, so clrun reads them first.
  std::error_code ignored;
  if (may_include(program)) await_listener([&] { return !std::filesystem::exists(path, ignored); });
  return number;
}

template <class Value>
Value* for_device(std::map<cl_device_id, Value>& values, cl_device_id device) {
  const auto found = values.find(values.contains(device) ? device : nullptr);
  return found == values.end() ? nullptr : &found->second;
}

std::vector<cl_device_id> devices_of(cl_program program) {
  return list_from<cl_device_id>(driver.clGetProgramInfo, program, cl_program_info{CL_PROGRAM_DEVICES});
}

std::vector<size_t> binary_sizes_of(cl_program program) {
  return list_from<size_t>(driver.clGetProgramInfo, program, cl_program_info{CL_PROGRAM_BINARY_SIZES});
}

std::string binary_of(cl_program program, cl_device_id device) {
  std::vector<std::string> binaries;
  for (const size_t size : binary_sizes_of(program)) binaries.emplace_back(size, '\0');
  std::vector<char*> places;
  for (std::string& binary : binaries) places.push_back(binary.data());
  driver.clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr);
  const std::vector<cl_device_id> devices = devices_of(program);
  const auto index = static_cast<size_t>(std::ranges::find(devices, device) - devices.begin());
  return index < binaries.size() ? binaries[index] : "";
}

std::vector<cl_device_id> listed(const cl_device_id* devices, cl_uint count) {
  return {devices, devices + (devices != nullptr ? count : 0)};
}

cl_program create_from_source(cl_context context, cl_uint count, const char** pieces, const size_t* lengths,
                              cl_int* status) {
  cl_program program = driver.clCreateProgramWithSource(context, count, pieces, lengths, status);
  std::string text;
  for (cl_uint i = 0; program != nullptr && i < count; ++i)
    text += lengths != nullptr && lengths[i] > 0 ? std::string_view(pieces[i], lengths[i]) : pieces[i];
  // A length often counts the zero at the end.
  std::erase(text, '\0');
  return programs().add(program, ProgramFacts({{nullptr, program_of(Form::source, std::move(text))}}));
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
                              const unsigned char** binaries, cl_int* each_status, cl_int* status) {
  cl_program program =
      driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, each_status, status);
  ProgramFacts::Origins origins;
  for (cl_uint i = 0; program != nullptr && i < count; ++i)
    origins[devices[i]] = program_of(Form::binary, {binaries[i], binaries[i] + lengths[i]});
  return programs().add(program, ProgramFacts(std::move(origins)));
}

cl_program create_from_il(cl_context context, const void* module, size_t size, cl_int* status) {
  cl_program program = driver.clCreateProgramWithIL(context, module, size, status);
  if (program == nullptr) return nullptr;
  return programs().add(program,
                        ProgramFacts({{nullptr, program_of(Form::spirv, {static_cast<const char*>(module), size})}}));
}

cl_int set_constant(cl_program program, cl_uint id, size_t size, const void* value) {
  const cl_int status = driver.clSetProgramSpecializationConstant(program, id, size, value);
  if (status == CL_SUCCESS) facts_of(program)->specialise(id, {static_cast<const char*>(value), size});
  return status;
}

// A build is noted before it starts, since its callback may already launch a kernel.
cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
             void* data) {
  const std::shared_ptr<ProgramFacts> facts = facts_of(program);
  ProgramFacts::Builds before = facts->note_build(listed(devices, count), options, {});
  return facts->after_build(driver.clBuildProgram(program, count, devices, options, notify, data), std::move(before));
}

cl_int compile(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
               cl_uint header_count, const cl_program* headers, const char** names, Notify notify, void* data) {
  std::vector<spool::NamedText> texts;
  for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i)
    texts.push_back({names[i], text_from(driver.clGetProgramInfo, headers[i], cl_program_info{CL_PROGRAM_SOURCE})});
  const std::shared_ptr<ProgramFacts> facts = facts_of(program);
  ProgramFacts::Builds before = facts->note_build(listed(devices, count), options, texts);
  const cl_int status =
      driver.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
  return facts->after_build(status, std::move(before));
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options, cl_uint part_count,
                const cl_program* parts, Notify notify, void* data, cl_int* status) {
  cl_program program = driver.clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
  if (program == nullptr) return nullptr;
  ProgramFacts::Origins origins;
  for (cl_device_id device : devices_of(program)) {
    spool::Program linked = program_of(Form::linked, "");
    for (cl_program part : std::span(parts, part_count)) {
      const Build built = facts_of(part)->build_for(device);
      if (built.has_source) linked.parts.push_back(built.number);
      spool::encode(built.digest, linked.text);
    }
    if (linked.parts.size() == part_count) origins[device] = std::move(linked);
  }
  facts_of(programs().add(program, ProgramFacts(std::move(origins))))->note_build({}, options, {});
  return program;
}

/// A binary that the program asks for may come back, in this run or a later one.
cl_int get_program_info(cl_program program, cl_program_info question, size_t size, void* answer, size_t* needed) {
  const cl_int status = driver.clGetProgramInfo(program, question, size, answer, needed);
  if (status != CL_SUCCESS || question != CL_PROGRAM_BINARIES || answer == nullptr) return status;
  const std::vector<cl_device_id> devices = devices_of(program);
  const std::vector<size_t> sizes = binary_sizes_of(program);
  for (size_t i = 0; i < std::min(devices.size(), sizes.size()); ++i) {
    const char* binary = static_cast<char**>(answer)[i];
    const Build built = facts_of(program)->build_for(devices[i]);
    if (binary == nullptr || built.number == 0) continue;
    spool::Program exported = program_of(Form::exported, {binary, sizes[i]});
    exported.parts = {built.number};
    send(exported);
  }
  return status;
}

}  // namespace

void ProgramFacts::specialise(cl_uint id, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  std::vector<spool::NamedText>& constants = origins_[nullptr].constants;
  std::erase_if(constants, [&](const spool::NamedText& earlier) { return earlier.name == std::to_string(id); });
  constants.push_back({std::to_string(id), std::move(bytes)});
}

ProgramFacts::Builds ProgramFacts::note_build(std::vector<cl_device_id> devices, const char* options,
                                              const std::vector<spool::NamedText>& headers) {
  const std::scoped_lock lock(mutex_);
  Builds before = builds_;
  if (devices.empty()) {
    builds_.clear();
    for (const auto& origin : origins_) devices.push_back(origin.first);
  }
  for (cl_device_id device : devices) {
    spool::Program* program = for_device(origins_, device);
    if (program == nullptr || program->text.empty()) continue;
    std::error_code ignored;
    program->options = options != nullptr ? options : "";
    program->working_folder = std::filesystem::current_path(ignored);
    program->headers = headers;
    std::string identity = program->text + program->options;
    spool::encode(program->headers, identity);
    spool::encode(program->constants, identity);
    const uint64_t number = send(*program);
    const auto& digests = ledger().digests_of_headers;
    if (may_include(*program)) spool::encode(digests[number % digests.size()].load(), identity);
    builds_[device] = {number, std::hash<std::string>()(identity),
                       program->form == Form::source || program->form == Form::linked};
  }
  return before;
}

cl_int ProgramFacts::after_build(cl_int status, Builds before) {
  const std::scoped_lock lock(mutex_);
  if (status != CL_SUCCESS) builds_ = std::move(before);
  return status;
}

Build ProgramFacts::build_for(cl_device_id device) {
  const std::scoped_lock lock(mutex_);
  const Build* built = for_device(builds_, device);
  return built != nullptr ? *built : Build{0, number_of(this), false};
}

uint64_t ProgramFacts::spooled(cl_program program, cl_device_id device) {
  Build built = build_for(device);
  if (built.number != 0) return built.number;
  built.number = send(program_of(Form::binary, binary_of(program, device)));
  const std::scoped_lock lock(mutex_);
  return (builds_[device] = built).number;
}

std::shared_ptr<ProgramFacts> facts_of(cl_program program) {
  const std::shared_ptr<ProgramFacts> known = programs().find(program);
  return known ? known : std::make_shared<ProgramFacts>(ProgramFacts::Origins());
}

void watch_programs(cl_icd_dispatch& calls) {
  calls.clCreateProgramWithSource = create_from_source;
  calls.clCreateProgramWithBinary = create_from_binary;
  calls.clCreateProgramWithIL = create_from_il;
  calls.clSetProgramSpecializationConstant = set_constant;
  calls.clBuildProgram = build;
  calls.clCompileProgram = compile;
  calls.clLinkProgram = link;
  calls.clGetProgramInfo = get_program_info;
  count_references<cl_program, ProgramFacts, &cl_icd_dispatch::clRetainProgram, &cl_icd_dispatch::clReleaseProgram>(
      calls);
}

}  // namespace clrun::layer
