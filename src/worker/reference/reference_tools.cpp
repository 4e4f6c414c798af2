#include "worker/reference/reference_tools.hpp"

#include "core/base/files.hpp"

namespace clrun {

void ReferenceTools::start_case(const Job& job, uint64_t round) {
  if (std::exchange(round_, round) != round) compiler_ = {};
  other_python_.reset();
  const auto* python = job.reference ? std::get_if<reference::Python>(&job.reference->form) : nullptr;
  if (python != nullptr && !python->is_callers() && home_of(parent_) == nullptr)
    own_python_.start_for(
        fmt::format("{}\n{}\n{}", round, path_from_root(python->file.path, job.file->disk), python->working_folder()));
}

bool ReferenceTools::has_python(double seconds) {
  Home* const home = home_of(parent_);
  return home != nullptr ? !home->ask(Errand::has_python).empty() : own_python_.works(seconds);
}

PythonServer& ReferenceTools::python_for(const reference::Python& function) {
  Home* const home = home_of(parent_);
  if (!other_python_ && home != nullptr) other_python_ = std::make_unique<PythonAtHome>(*home);
  if (!other_python_ && function.is_callers()) other_python_ = std::make_unique<CallersPython>(parent_.reach_caller());
  return other_python_ ? *other_python_ : own_python_;
}

}  // namespace clrun
