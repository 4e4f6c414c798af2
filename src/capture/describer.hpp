#pragma once

#include <map>

#include "capture/spool/records.hpp"
#include "core/data/type.hpp"
#include "core/protocol/json_value.hpp"
#include "engine/runner.hpp"

namespace clrun {

struct TypedParameter : Parameter {
  /// Of a value, or of what a pointer points to. Nothing if a job cannot say it.
  std::optional<Type> element;
  bool is_cast = false;    ///< The kernel takes bytes, and casts them to that.
  bool is_recast = false;  ///< It also casts that to other types.
};

struct KernelTypes {
  std::vector<TypedParameter> parameters;  ///< None if they are not known.
  std::string warning;                     ///< Why, if they should be.
  double build_seconds = 0;
};

/// Learns the names and types of parameters. A program rarely asks its driver to keep them, and a driver does not
/// resolve typedefs, so each program is built again as a job's would be.
class Describer {
 public:
  /// `job_path` is where a job would be.
  Describer(Runner& runner, std::string job_path) : runner_(runner), job_path_(std::move(job_path)) {}

  /// `program` has the members of a job that give it.
  const KernelTypes& types_of(const JsonValue& program, const spool::Launch& launch);

 private:
  const Reply& build(const std::string& text, const std::string& device);

  Runner& runner_;
  std::string job_path_;
  std::map<std::string, Reply> programs_;
  std::map<std::string, KernelTypes> kernels_;
};

}  // namespace clrun
