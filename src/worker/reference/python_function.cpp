#include "worker/reference/python_function.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "worker/reference/shared_buffers.hpp"

namespace clrun {
namespace {

JsonValue type_for_numpy(const Type& type) {
  if (type.kind() == Type::Kind::scalar) {
    const ScalarInfo& scalar = info(type.scalar());
    return scalar.scalar == Scalar::bf16 ? "bfloat16" : fmt::format("{}{}", scalar.kind, scalar.size);
  }
  if (type.kind() != Type::Kind::structure)
    return {{"of", type_for_numpy(type.element())},
            {"length", type.length()},
            {"room", type.size() / type.element().size()}};
  JsonValue fields;
  for (const Field& field : type.fields())
    fields.push_back({{"name", field.name}, {"offset", field.offset}, {"type", type_for_numpy(field.type)}});
  return {{"size", type.size()}, {"fields", fields}};
}

/// The buffers that a lone array may be for, the likeliest first.
std::vector<Strings> tiers_of(const ReferenceInput& input, const Strings& read_by_checks,
                              const ExternalReference& function) {
  Strings final_outputs;
  Strings outputs;
  Strings writable;
  for (const Buffer& buffer : input.buffers.all()) {
    if (buffer.owner != nullptr) continue;
    if (!buffer.first_put && !input.launcher.flow.is_intermediate(buffer) && !buffer.spec->is_scratch)
      final_outputs.push_back(buffer.name);
    if (!buffer.first_put) outputs.push_back(buffer.name);
    if (buffer.first_put && buffer.allocation->state() == Allocation::State::written) writable.push_back(buffer.name);
  }
  Strings changed = writable;
  // One that the function does not take may be an output, which a kernel that writes the wrong buffer leaves alone.
  std::erase_if(changed, [&](const std::string& name) {
    return writable.size() > 1 && function.reads(name) && !has_changed(input.buffers, input.buffers[name]);
  });
  return {read_by_checks, final_outputs, changed, outputs, writable};
}

class PythonFunction : public ExternalReference {
 public:
  PythonFunction(const reference::Python& function, const Location& where, PythonServer& python,
                 const ReferenceOptions& options)
      : ExternalReference(function.is_callers() ? function.file.path : function.file.path + ":" + function.name, where),
        function_(function),
        python_(python),
        options_(options) {}

  [[nodiscard]] bool takes_steps() const override { return false; }

  /// An epsilon that follows the type of an array would make that another formula.
  [[nodiscard]] bool takes_doubles() const override { return !uses_types_so("follows_types"); }
  [[nodiscard]] bool names_floats() const override { return uses_types_so("narrows"); }
  [[nodiscard]] bool reads(const std::string& buffer) const override {
    return std::ranges::any_of(taken_, [&](const auto& taken) { return taken.second == buffer; });
  }

  std::string prepare(const ReferenceInput& input) override {
    const Job& job = input.setup.job;
    const Json reply = ask(input, request_to_load(function_));
    if (const Json* functions = reply.find("functions")) {
      Strings known;
      for (const Json& each : functions->list()) known.push_back(each.string());
      refuse("the file has no function '{}'{}", function_.name, suggestion(function_.name, known));
    }
    Strings known = names_of(job.buffers);
    append(known, names_of(job.params));
    taken_.clear();
    for (const Json& parameter : reply.at("takes").members()) {
      // A name that Python keeps for itself, such as `in`, is written `in_`.
      std::string meant = parameter.name;
      if (!contains(known, meant) && meant.ends_with('_')) meant.pop_back();
      if (contains(known, meant)) {
        taken_[parameter.name] = meant;
      } else if (parameter.boolean()) {
        refuse("it takes '{}', and no buffer or param has that name{}", meant, suggestion(meant, known));
      }
    }
    for (const std::string& each : reply.at("takes_all").boolean() ? known : Strings()) taken_.try_emplace(each, each);
    tiers_ = tiers_of(input, options_.read_by_checks, *this);
    return fmt::format("{} {}", options_.origin.round, json_line(params_for(input)));
  }

  ReferenceOutputs answer(const ReferenceInput& input) override {
    // The interpreter may be a new one.
    ask(input, request_to_load(function_));
    SharedBuffers starts(input.buffers);
    const SharedBuffers results(input.buffers);
    JsonValue arrays = JsonValue::object();
    for (const auto& [parameter, meant] : taken_) {
      if (!input.setup.job.buffers.contains(meant)) continue;
      starts.fill(input, input.buffers[meant]);
      arrays[parameter] = meant;
    }
    JsonValue buffers = JsonValue::array();
    for (const Buffer& buffer : input.buffers.all())
      buffers.push_back({{"name", buffer.name},
                         {"type", type_for_numpy(buffer.layout().type())},
                         {"shape", buffer.layout().shape()},
                         {"offset", starts.offset_of(buffer.name)}});
    const auto likeliest = std::ranges::find(tiers_, false, &Strings::empty);
    for (const std::string& buffer : likeliest != tiers_.end() ? *likeliest : Strings()) {
      if (!taken_.contains(buffer)) results.reserve(input.buffers[buffer]);
    }
    const Json reply = ask(
        input,
        {{"buffers", buffers},
         {"arrays", arrays},
         {"params", params_for(input)},
         {"tiers", tiers_},
         {"quiet", input.perturbation != nullptr || input.marker != Marker::first || input.setup.widening != nullptr}},
        {&starts.file(), &results.file()});
    if (reply.find("gave") == nullptr) return starts.changed(input);

    ReferenceOutputs answers;
    for (const Json& given : reply.at("gave").list()) {
      // An output that it was handed may come back filled in part.
      const Buffer& buffer = input.buffers[given.string()];
      const bool may_have_gaps = !start_of(buffer) && taken_.contains(buffer.name);
      answers.push_back(results.answer(
          buffer.name,
          may_have_gaps ? std::optional(poison_element(buffer.layout().type(), input.marker)) : std::nullopt));
    }
    // A function that returns its result may use its arguments for scratch.
    const auto counts = [&](Buffer& buffer) {
      return find_named(answers, buffer.name) == nullptr &&
             (contains(options_.read_by_checks, buffer.name) || has_changed(input.buffers, buffer));
    };
    std::ranges::move(starts.changed(input, counts), std::back_inserter(answers));
    return answers;
  }

 private:
  /// What the interpreter finds in the code of the function's file and of the user's modules.
  [[nodiscard]] bool uses_types_so(std::string_view way) const {
    if (!use_of_types_) use_of_types_ = python_.ask({{"modules", files}, {"name", function_.name}}, options_.timeout);
    const Json* does = use_of_types_->find(way);
    if (does == nullptr) refuse("the reference's code cannot be read again");
    return does->boolean();
  }

  Json ask(const ReferenceInput& input, const JsonValue& request, const FileList& shared = {}) {
    input.setup.timeline.begin(Work::reference, name);
    Json reply = python_.ask(request, options_.timeout, shared);
    files.clear();
    for (const Json& file : reply.at("files").list()) files.push_back(file.string());
    if (const Json* refusal = reply.find("refusal")) refuse("{}", refusal->string());
    if (const Json* exception = reply.find("exception"))
      raise(Status::error, "it raised {}\n{}", split(reply.at("headline").string(), '\n')[0],
            trim(exception->string()));
    return reply;
  }

  [[nodiscard]] JsonValue params_for(const ReferenceInput& input) const {
    JsonValue params = JsonValue::object();
    for (const auto& [parameter, meant] : taken_) {
      if (input.setup.job.buffers.contains(meant)) continue;
      const Constant* constant = input.setup.params.find(meant);
      std::string_view kind = "str";
      std::string text = input.setup.job.params.find(meant)->value.text;
      if (constant != nullptr) {
        Number number = constant->value;
        if (is_float(number.type) && input.perturbation != nullptr && input.perturbation->moves_arguments)
          number = Number::real(input.perturbation->of(number.as_real(), Scalar::f64, mix(0, meant)));
        kind = is_float(number.type) ? "float" : "int";
        text = is_float(number.type) ? fmt::format("{}", number.as_real()) : number.text();
      }
      params[parameter] = JsonValue::array({kind, text});
    }
    return params;
  }

  const reference::Python& function_;
  PythonServer& python_;
  ReferenceOptions options_;
  std::vector<Strings> tiers_;
  mutable std::optional<Json> use_of_types_;
  std::map<std::string, std::string> taken_;  ///< The buffer or param for each parameter.
};

}  // namespace

JsonValue request_to_load(const reference::Python& function) {
  return {{"path", path_from_root(function.file.path, function.file.location.disk())},
          {"name", function.name},
          {"folder", function.working_folder()}};
}

std::unique_ptr<ExternalReference> python_function(const reference::Python& function, const Location& location,
                                                   PythonServer& python, const ReferenceOptions& options) {
  return std::make_unique<PythonFunction>(function, location, python, options);
}

}  // namespace clrun
