#pragma once

#include "engine/planned_case.hpp"

namespace clrun {

/// The buffers that a case of a job saves, each with its file: those that the job names, and those of --save.
Settings saves_of(const Job& job, const Wanted& wanted);

/// Puts a text before the ending of each file that a case saves.
void add_to_saved_names(PlannedCase& planned, const std::string& text);

/// Of several cases of a job that would save to one file, only the last does, and warns of that. Two jobs or two
/// buffers that would are refused.
void save_each_file_once(std::vector<PlannedCase>& plan);

}  // namespace clrun
