#include "worker/describe_program.hpp"

#include <algorithm>

#include "worker/build/device_types.hpp"

namespace clrun {
namespace {

std::vector<Question> questions_about_all(const std::vector<Signature>& kernels) {
  std::vector<Question> questions;
  for (const Signature& kernel : kernels)
    std::ranges::move(questions_for(kernel, std::vector(kernel.parameters.size(), std::optional(Type()))),
                      std::back_inserter(questions));
  return questions;
}

}  // namespace

std::vector<Signature> describe_program(const Setup& setup) {
  const std::shared_ptr<UserProgram> program = setup.builder().build(setup.job.program, setup.params);
  std::vector<Signature> kernels = program->kernels();
  const bool can_be_asked = !program->source().compiled;
  if (can_be_asked) program->ask(questions_about_all(kernels));
  for (Signature& kernel : kernels) {
    kernel.required_group = program->kernel(kernel.name).required_group();
    if (can_be_asked) kernel = resolved_signature(*program, kernel);
    for (Parameter& parameter : kernel.parameters) {
      const std::string base = parameter.base_type();
      if (parameter.is_image() || base == "sampler_t" || base == "void" || (!can_be_asked && !Type::in_opencl_c(base)))
        continue;
      const std::optional<Type> number = innermost_type(*program, base);
      parameter.number_type = number ? number->name() : "";
      parameter.size = number ? number->size() : size_of_type(*program, base);
    }
  }
  return kernels;
}

}  // namespace clrun
