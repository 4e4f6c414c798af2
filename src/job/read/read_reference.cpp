#include <algorithm>

#include "job/compiler_options.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

reference::Function read_host_function(const Json& json, std::string_view example) {
  const size_t colon = json.string().rfind(':');
  const std::string name(colon == std::string::npos ? "" : trim(std::string_view(json.text).substr(colon + 1)));
  Strings parts;
  for (const std::string_view part : split(name, '.')) parts.emplace_back(part);
  if (name.empty() || !std::ranges::all_of(parts, is_identifier))
    json.location.refuse(R"("{}" takes a file and a function, as in "{}")", json.name, example);
  Json path = json;
  // C++ has colons in a function's name.
  size_t end = colon;
  for (size_t before = 0; end > 0 && path.text[end - 1] == ':' && (before = path.text.rfind(':', end - 2)) < end;)
    end = before;
  path.text = trim(path.text.substr(0, end));
  return {read_path(path), std::string(trim(std::string_view(json.text).substr(end + 1)))};
}

reference::C read_c(const Json& json, const Job& job) {
  json.allow({"c", "args", "options", "description"});
  json.location.blame([] { require_ported(is_linux, "a reference in C"); });
  reference::C c{read_host_function(json.at("c"), "ref.c:name"), {}, std::nullopt};
  if (const Json* options = json.find("options")) {
    const std::string text = join(options->one_or_many(), " ", [](const Json& item) { return item.string(); });
    c.options = options->location.blame([&] { return compiler_words_in(text); });
  }
  if (const Json* arguments = json.find("args")) {
    if (arguments->kind != Json::Kind::list) arguments->refuse_kind("a list, since C takes arguments in order");
    c.arguments = read_arguments(*arguments, job);
  } else if (!std::holds_alternative<step::Launch>(job.steps[0].action) || job.steps.size() > 1) {
    json.location.refuse(R"(the function is called once for all the steps, so it needs its own "args")");
  }
  return c;
}

reference::Files read_files(const Json& json, const Job& job) {
  reference::Files files;
  if (json.members().empty()) json.location.refuse(R"("files" names a file for each buffer, as in {{"y": "y.npy"}})");
  for (const Json& member : json.members()) {
    if (!job.buffers.contains(member.name))
      member.name_location.refuse("there is no buffer '{}'{}", member.name,
                                  suggestion(member.name, names_of(job.buffers)));
    files.stored.push_back({member.name, read_data_file(member), member.location});
  }
  return files;
}

reference::Kernels read_kernels(const Json& json, Job job) {
  // The job's programs have those already, and they must not undo what makes the reference another.
  job.compiler_words.clear();
  if (const Json* steps = json.find("steps")) {
    json.allow(joined({{"steps", "description"}, keys::program}));
    job.program = read_program(json, job.program, job);
    reference::Kernels kernels{read_steps(*steps, job)};
    for_each_step(kernels.steps, [](const Step& step) {
      if (std::holds_alternative<step::Expect>(step.action)) step.location.refuse("a reference has no checks");
    });
    if (launches_among(kernels.steps).empty()) steps->location.refuse("none of these steps launches a kernel");
    return kernels;
  }
  reference::Kernels kernels{job.steps};
  const std::vector<step::Launch*> launches = launches_among(kernels.steps);
  const bool is_launch =
      std::ranges::any_of(json.items, [](const Json& member) { return contains(keys::launch, member.name); });
  if (is_launch && launches.size() > 1)
    return {{{json.location, std::nullopt, read_launch(json, read_program(json, job.program, job), job)}}};
  for (step::Launch* launch : launches) {
    launch->program = read_program(json, launch->program, job);
    lay_launch_over(*launch, json, job);
  }
  return kernels;
}

}  // namespace

ReferenceSpec read_reference(const Json& json, const Job& job) {
  json.allow(joined({keys::reference, keys::launch, keys::program}));
  if (json.items.size() == (json.find("description") != nullptr ? 1 : 0))
    json.location.refuse(R"(a reference needs "kernel", "steps", "c", "python" or "files")");
  if (job.steps.empty()) json.name_location.refuse("the job launches nothing to compare with a reference");
  if (json.find("c") != nullptr) return {json.name_location, read_c(json, job)};
  if (const Json* python = json.find("python")) {
    json.allow({"python", "description"});
    return {json.name_location, reference::Python{read_host_function(*python, "ref.py:name")}};
  }
  if (const Json* files = json.find("files")) {
    json.allow({"files", "description"});
    return {json.name_location, read_files(*files, job)};
  }
  return {json.name_location, read_kernels(json, job)};
}

}  // namespace clrun
