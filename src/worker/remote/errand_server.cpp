#include "worker/remote/errand_server.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/platform/pages.hpp"
#include "core/protocol/wire.hpp"
#include "source/tree/reading_errand.hpp"
#include "worker/build/dump.hpp"
#include "worker/fill/saving.hpp"
#include "worker/parent/timeline.hpp"
#include "worker/reference/python_function.hpp"

namespace clrun {
namespace {

void with_contents(const Descriptor& file, const std::function<void(std::string_view)>& use) {
  const size_t size = size_of(file);
  use({reinterpret_cast<const char*>(map_file(file, size).get()), size});
}

}  // namespace

FileList list_of(const std::vector<Descriptor>& files) {
  FileList list;
  for (const Descriptor& file : files) list.push_back(&file);
  return list;
}

Parcel ErrandServer::start_case(const Request& request) {
  request_ = &request;
  rehearsal_.emplace(request, lender_, parent_);
  if (request.task == Task::run_case) tools_.start_case(rehearsal_->job, request.origin.round);
  return lender_.parcel();
}

std::string ErrandServer::answer(const ErrandNote& note, std::vector<Descriptor>& files) {
  const std::string& path = note.bytes;
  switch (note.errand) {
    case Errand::look_up: return pack(lender_.answer(unpack<LookUp>(note.bytes)));
    case Errand::fetch: files.at(0) = lender_.open_lent(path); break;
    case Errand::clear_to_save: clear_to_save(note.bytes, rehearsal_->job); break;
    case Errand::write:
      write(path, files.at(0));
      files.clear();
      break;
    case Errand::make_folder:
      invariant(path == request_->wanted.dump, "only the folder of --dump is made");
      parent_.make_folder(path);
      break;
    case Errand::hand_back:
      invariant(request_->wanted.hands_back, "a caller waits for buffers");
      with_contents(files.at(0), [&](std::string_view bytes) { parent_.hand_back(note.bytes, {bytes}); });
      break;
    case Errand::read_with_clang:
      return read_for_host(note.bytes, parent_, [&](const std::string& file) { return lender_.is_lent(file); });
    case Errand::open_revision: return revision().commit();
    case Errand::copy_from_revision: return revision().copy_for_host(path);
    case Errand::build_c:
    case Errand::run_c: return call_c(note, list_of(files));
    case Errand::has_python: return tools_.has_python(request_->timeouts.step) ? "yes" : "";
    case Errand::ask_python: return ask_python(note, list_of(files));
    default: invariant(false, "an errand suits its task");
  }
  return "";
}

void ErrandServer::write(const std::string& path, const Descriptor& contents) {
  const bool is_saved = std::ranges::count(request_->wanted.save, path, &Setting::value) > 0;
  if (!is_saved && !is_dumped_by(*request_, path))
    raise(Status::error, "the host would write {}, which this run has not asked for", path);
  with_contents(contents, [&](std::string_view bytes) { parent_.replace(path, {bytes}); });
  if (is_saved && request_->uses_cache) note_as_saved({path});
}

Revision& ErrandServer::revision() {
  if (rehearsal_->trouble_with_revision) throw Error(*rehearsal_->trouble_with_revision);
  invariant(rehearsal_->revision != nullptr, "--against names a revision");
  return *rehearsal_->revision;
}

template <class Form>
const Form& ErrandServer::function() const {
  return std::get<Form>(rehearsal_->job.reference.value().form);
}

std::string ErrandServer::call_c(const ErrandNote& note, const FileList& files) {
  Strings made_from;
  std::string reply =
      tools_.compiler().serve(note, files, function<reference::C>(), request_->timeouts.step, made_from);
  lender_.lend_digests(made_from);
  return reply;
}

std::string ErrandServer::ask_python(const ErrandNote& note, const FileList& files) {
  const auto& python = function<reference::Python>();
  JsonValue request = JsonValue::parse(note.bytes);
  if (request.contains("path")) request = request_to_load(python);
  for (const char* key : {"starts", "results"}) request.erase(key);
  for (const JsonValue& module : request.value("modules", JsonValue::array()))
    invariant(lender_.has_lent_digest(module), "a module is one that Python has named");
  // A caller's function cannot be stopped, so it is this process that must be.
  Timeline(parent_, request_->timeouts).begin(Work::reference, python.file.path);
  std::string reply = tools_.python_for(python).reply_to(request, request_->timeouts.step, files);
  lender_.lend_digests(JsonValue::parse(reply).value("files", Strings()));
  return reply;
}

}  // namespace clrun
