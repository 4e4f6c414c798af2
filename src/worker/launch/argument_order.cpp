#include "worker/launch/argument_order.hpp"

namespace clrun {
namespace {

/// The item with a parameter's name. A job may also know that as PoCL gives it.
template <class Find>
auto* by_either_name(const Parameter& parameter, const Find& find) {
  auto* found = find(parameter.name);
  return found != nullptr ? found : find(std::string(renaming_prefix) + parameter.name);
}

/// By name it would pass, though the program that sets them by their places may not have been changed.
void require_same_order(const step::Launch& launch, const Signature& kernel) {
  Strings names;
  for (const Argument& argument : launch.arguments) names.emplace_back(as_written(argument.name));
  Strings declared = names_of(kernel.parameters);
  std::erase_if(declared, [&](const std::string& name) { return !contains(names, name); });
  if (declared != names)
    launch.arguments_location.refuse("the program has set {} in this order, and the kernel now has another\n    {}",
                                     join(names), kernel.text());
}

}  // namespace

const Signature& choose_kernel(const step::Launch& launch, const UserProgram& program) {
  const std::vector<Signature>& kernels = program.kernels();
  if (kernels.empty()) launch.kernel_location.refuse("the program has no kernel; is __kernel missing?");
  if ((launch.kernel.empty() || launch.kernel_is_inherited) && kernels.size() == 1) return kernels[0];
  if (launch.kernel.empty())
    launch.kernel_location.refuse("the program has several kernels, so \"kernel\" must name one: {}",
                                  join(names_of(kernels)));
  const Signature* named = find_named(kernels, as_written(launch.kernel));
  if (named == nullptr)
    launch.kernel_location.refuse("the program has no kernel '{}'; it has {}", launch.kernel, join(names_of(kernels)));
  return *named;
}

std::vector<Argument> arguments_in_order(const step::Launch& launch, const Signature& kernel, const Scope& scope) {
  const std::vector<Parameter>& parameters = kernel.parameters;
  const Location& location = launch.arguments_location;
  if (launch.by_position) {
    std::vector<Argument> arguments = launch.arguments;
    // A plain kernel has no use for the local memory of a fast one.
    if (arguments.size() > parameters.size())
      std::erase_if(arguments, [](const Argument& each) {
        return each.is_inherited && std::holds_alternative<arg::Local>(each.what);
      });
    if (arguments.size() == parameters.size()) return arguments;
    location.refuse("the kernel takes {}, but the job gives {}\n    {}", counted(parameters.size(), "argument"),
                    launch.arguments.size(), kernel.text());
  }
  if (find_named(parameters, "") != nullptr) {
    location.refuse(
        R"(the driver does not name the parameters of {}, so "args" must be a list of {}, such as ["x", {{"type": "int", "value": 7}}])",
        kernel.name, parameters.size());
  }
  for (const Argument& argument : launch.arguments) {
    if (argument.is_inherited || find_named(parameters, as_written(argument.name)) != nullptr) continue;
    argument.location.refuse("the kernel has no parameter '{}'{}\n    {}", argument.name,
                             suggestion(argument.name, names_of(parameters)), kernel.text());
  }
  if (launch.keeps_order) require_same_order(launch, kernel);
  std::vector<Argument> ordered;
  for (const Parameter& parameter : parameters) {
    const auto among = [&](const auto& items) {
      return by_either_name(parameter, [&](const std::string& name) { return items.find(name); });
    };
    if (const Argument* given =
            by_either_name(parameter, [&](const std::string& name) { return find_named(launch.arguments, name); })) {
      ordered.push_back(*given);
    } else if (const std::string* buffer = among(scope.buffers)) {
      ordered.push_back({parameter.name, location, arg::Buffer{*buffer}});
    } else if (const Constant* constant = among(scope.constants)) {
      ordered.push_back({parameter.name, location,
                         arg::Value{{Data::Kind::value, location, "", constant_syntax(constant->value, location), {}},
                                    std::nullopt}});
    } else {
      location.refuse(
          "nothing is given for '{0}', and no buffer or param has that name{1}\n    {2}", parameter.name,
          suggestion(parameter.name, parameter.is_pointer() ? scope.buffers.items() : names_of(scope.constants)),
          kernel.text());
    }
  }
  return ordered;
}

}  // namespace clrun
