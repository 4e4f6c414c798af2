#pragma once

#include "core/protocol/device_info.hpp"
#include "core/protocol/signature.hpp"
#include "job/job.hpp"

namespace clrun {

/// What is to be made of a pointer that is cast to several types.
enum class Casts : uint8_t {
  first,
  all_alike,  ///< The first only if all have the same scalar, or are the same struct.
};

/// What only the source says of a parameter.
struct ParameterFacts {
  /// Its struct, or what the kernel casts it to if it points to void or to bytes. There is none for what a job cannot
  /// describe.
  std::optional<Type> type;
  /// It points to a struct or a 3-vector, and is cast to something that may reach the padding.
  bool is_recast = false;
};

/// For each parameter of a kernel. Without Clang there are no facts.
std::vector<ParameterFacts> read_parameter_facts(const Job& job, const Signature& kernel, const DeviceInfo& device,
                                                 Casts choice);

}  // namespace clrun
