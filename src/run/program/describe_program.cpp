#include "run/program/describe_program.hpp"

#include "run/program/device_types.hpp"

namespace clrun {

std::vector<Signature> describe_program(const Context& context) {
  PoisonLedger ledger;
  Buffers none(context.session.device, context.timeline, context.request, ledger);
  const std::shared_ptr<UserProgram> program = Launcher(context, none).build(context.job.program, context.params);
  std::vector<Signature> kernels = program->kernels();
  for (Signature& kernel : kernels) {
    kernel = resolved_signature(*program, kernel, std::vector(kernel.parameters.size(), std::optional(Type())));
    for (Parameter& parameter : kernel.parameters) {
      const std::string base = parameter.base_type();
      if (parameter.is_image() || base == "sampler_t" || base == "void") continue;
      const std::optional<Type> number = numeric_type(*program, base);
      parameter.number_type = number ? number->name() : "";
      parameter.size = number ? number->size() : size_of_type(*program, base);
    }
  }
  return kernels;
}

}  // namespace clrun
