#include "job/job.hpp"

#include <algorithm>

#include "core/base/files.hpp"

namespace clrun {

bool BuildSpec::is_spirv() const {
  return std::ranges::any_of(sources, [](const Path& source) { return ending_of(source.path) == ".spv"; });
}

bool BuildSpec::is_compiled() const {
  return is_spirv() ||
         std::ranges::any_of(sources, [](const Path& source) { return ending_of(source.path) == ".bin"; });
}

std::string reference::Function::working_folder() const {
  return folder_of(path_from_root(file.location.file->path, file.location.disk()));
}

void for_each_step(const Steps& steps, const std::function<void(const Step&)>& visit) {
  for (const Step& step : steps) {
    visit(step);
    std::visit(
        [&](const auto& action) {
          if constexpr (requires { action.steps; }) for_each_step(action.steps, visit);
        },
        step.action);
  }
}

std::vector<const step::Launch*> launches_among(const Steps& steps) {
  std::vector<const step::Launch*> launches;
  for_each_step(steps, [&](const Step& step) {
    if (const auto* launch = std::get_if<step::Launch>(&step.action)) launches.push_back(launch);
  });
  return launches;
}

std::vector<step::Launch*> launches_among(Steps& steps) {
  std::vector<step::Launch*> launches;
  for (Step& step : steps) {
    if (auto* launch = std::get_if<step::Launch>(&step.action)) launches.push_back(launch);
    std::visit(
        [&](auto& action) {
          if constexpr (requires { action.steps; })
            std::ranges::copy(launches_among(action.steps), std::back_inserter(launches));
        },
        step.action);
  }
  return launches;
}

std::vector<const Check*> checks_of(const Job& job) {
  std::vector<const Check*> all;
  const auto add = [&](const std::vector<Check>& checks) {
    for (const Check& check : checks) all.push_back(&check);
  };
  for_each_step(job.steps, [&](const Step& step) {
    if (const auto* expect = std::get_if<step::Expect>(&step.action)) add(expect->checks);
  });
  add(job.checks);
  return all;
}

const reference::Files* stored_results_of(const Job& job) {
  return job.reference ? std::get_if<reference::Files>(&job.reference->form) : nullptr;
}

std::string folder_text(const Job& job) {
  const std::string folder = folder_of(job.file->path);
  return shell_quoted(folder.empty() ? "." : folder);
}

std::string renewal_text(const Job& job) {
  return fmt::format("capture it anew: clrun {} --accept -- PROGRAM", folder_text(job));
}

std::string rule_text(const Job& job, const std::string& buffer, std::string_view key, std::string_view value) {
  const std::vector<const step::Launch*> launches = launches_among(job.steps);
  Strings members;
  if (launches.size() == 1 && !launches[0]->kernel.empty())
    members.push_back(fmt::format(R"("kernel": "{}")", launches[0]->kernel));
  if (!buffer.empty()) members.push_back(fmt::format(R"("buffer": "{}")", buffer));
  members.push_back(fmt::format(R"("{}": "{}")", key, value));
  return "{ " + join(members) + " }";
}

Strings files_named_by(const Job& job) {
  Strings files{job.file->path};
  for (const std::shared_ptr<const TextFile>& base : job.bases) files.push_back(base->path);
  const auto add_program = [&](const BuildSpec& program) {
    for (const Path& source : program.sources) files.push_back(source.path);
    for (const BuildSpec& unit : program.linked) {
      for (const Path& source : unit.sources) files.push_back(source.path);
    }
  };
  const auto add_data = [&](const Initialiser& initialiser) {
    if (const auto* file = std::get_if<init::File>(&initialiser.how)) files.push_back(file->path);
  };
  const auto add_step = [&](const Step& step) {
    if (const auto* launch = std::get_if<step::Launch>(&step.action)) add_program(launch->program);
    if (const auto* set = std::get_if<step::Set>(&step.action)) add_data(set->initialiser);
  };
  const auto add_reference = [&](const auto& form) {
    if constexpr (requires { form.steps; }) for_each_step(form.steps, add_step);
    if constexpr (requires { form.file; }) files.push_back(form.file.path);
    if constexpr (requires { form.stored; }) {
      for (const reference::Files::Stored& stored : form.stored) files.push_back(stored.file.path);
    }
  };
  add_program(job.program);
  if (job.captured) add_program(job.captured->program);
  for (const BufferSpec& buffer : job.buffers) add_data(buffer.initialiser);
  for_each_step(job.steps, add_step);
  if (job.reference) std::visit(add_reference, job.reference->form);
  return files;
}

bool relaxes_math(const Strings& options) {
  return contains(options, "-cl-fast-relaxed-math") || contains(options, "-cl-unsafe-math-optimizations");
}

bool is_fast_math_option(std::string_view option) {
  return contains({"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
                   "-cl-no-signed-zeros", "-cl-mad-enable", "-cl-denorms-are-zero"},
                  option);
}

Strings fast_math_options_of(const Job& job) {
  Strings all = job.program.options;
  for (const step::Launch* launch : launches_among(job.steps)) append(all, launch->program.options);
  Strings found;
  std::ranges::copy_if(all, std::back_inserter(found), [&](const std::string& option) {
    return is_fast_math_option(option) && !contains(found, option);
  });
  return found;
}

}  // namespace clrun
