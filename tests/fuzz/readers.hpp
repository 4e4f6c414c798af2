#pragma once

#include <string>

/// The readers of users' files, as they are fuzzed. An Error is the right answer to most inputs, and any other
/// exception is a finding.
namespace clrun::readers {

void job(const std::string& text);
void expression(const std::string& text);
void npy(const std::string& bytes);
void npz(const std::string& bytes);
void mtx(const std::string& text);
void csv(const std::string& text);

}  // namespace clrun::readers
