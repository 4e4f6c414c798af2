#include "worker/reference/c_function.hpp"

#include <cstring>

#include "expr/evaluate.hpp"
#include "job/cases.hpp"
#include "job/data/elements.hpp"
#include "worker/reference/shared_buffers.hpp"

namespace clrun {
namespace {

std::string c_name_of(Scalar scalar) {
  if (is_float(scalar)) return info(scalar).size < 4 ? "void" : std::string(info(scalar).name);
  return is_unsigned(scalar) ? fmt::format("unsigned {}", info(scalar).name.substr(1)) : std::string(info(scalar).name);
}

/// An argument, ready to be put into the shared memory.
struct Passed {
  CArgument argument;
  std::string buffer = {};
  size_t first = 0;  ///< Of the buffer's elements.
  std::optional<Array> value = std::nullopt;
};

class CFunction : public ExternalReference {
 public:
  CFunction(const reference::C& function, const Location& where, HostCompiler& compiler,
            const ReferenceOptions& options)
      : ExternalReference(function.file.path + ":" + function.name, where),
        function_(function),
        compiler_(compiler),
        options_(options) {}

  [[nodiscard]] bool takes_steps() const override { return false; }

  [[nodiscard]] bool reads(const std::string& buffer) const override {
    return std::ranges::count(passed_, buffer, &Passed::buffer) > 0;
  }

  std::string prepare(const ReferenceInput& input) override {
    Scope scope = scope_of(input.setup.job, input.setup.params);
    for (const Buffer& buffer : input.buffers.all()) scope.buffers.push_back(buffer.name);
    scope.contents = [&](const std::string& buffer, Moment moment) {
      const ContentsPtr start = start_of(input.buffers[buffer]);
      return start || moment == Moment::before ? start : input.buffers.current(input.buffers[buffer]);
    };
    passed_.clear();
    for (const Argument& argument : function_.arguments.value_or(input.launcher.latest_arguments))
      std::visit([&](const auto& what) { this->pass(what, input, scope); }, argument.what);

    arguments_.clear();
    for (const Passed& each : passed_) arguments_.push_back(each.argument);
    input.setup.timeline.begin(Work::build, function_.file.path);
    BuiltFunction built = compiler_.build(function_, arguments_, options_.timeout);
    digest_of_code = built.digest;
    files = std::move(built.files);
    // It may read files that clrun does not know of.
    return std::to_string(options_.origin.round) + std::to_string(digest_of_code) + join(function_.options, " ") +
           join(passed_, ", ", [](const Passed& each) {
             if (!each.value) return fmt::format("{} {}", each.buffer, each.first);
             return std::string(reinterpret_cast<const char*>(each.value->data()), each.value->layout.bytes());
           });
  }

  ReferenceOutputs answer(const ReferenceInput& input) override {
    SharedBuffers shared = shared_buffers_for(input);
    const double seconds = options_.timeout;
    input.setup.timeline.begin(Work::reference, name);
    const Completed completed = compiler_.run(function_, arguments_, shared.file(), seconds);
    const std::string said = completed.errors.empty() ? "" : "\n" + last_words_of(completed.errors);
    if (!completed.ending)
      raise(Status::timeout, "it timed out after {}; --timeout sets the limit{}", seconds_text(seconds), said);
    if (completed.ending->kind != Ending::Kind::exit)
      raise(Status::crashed, "it crashed with {}{}", completed.ending->cause, said);
    if (offsets_in(shared)[0] != -1) raise(Status::error, "it exited with {}{}", completed.ending->cause, said);
    fmt::print("{}", completed.errors);
    return shared.changed(input);
  }

 private:
  static int64_t* offsets_in(const SharedBuffers& shared) { return reinterpret_cast<int64_t*>(shared.data()); }

  [[nodiscard]] SharedBuffers shared_buffers_for(const ReferenceInput& input) const {
    constexpr size_t alignment = 128;
    const auto aligned = [](size_t bytes) { return (bytes / alignment + 1) * alignment; };
    size_t head = aligned(passed_.size() * sizeof(int64_t));
    size_t next = head;
    for (const Passed& each : passed_) head += each.value ? aligned(each.value->layout.bytes()) : 0;
    SharedBuffers shared(input.buffers, head);
    for (size_t i = 0; i < passed_.size(); ++i) {
      const Passed& each = passed_[i];
      size_t offset = next;
      if (each.value) {
        std::memcpy(shared.data() + next, each.value->data(), each.value->layout.bytes());
        if (input.perturbation != nullptr && input.perturbation->moves_arguments)
          input.perturbation->apply(std::to_string(i), each.value->layout, shared.data() + next);
        next += aligned(each.value->layout.bytes());
      } else if (!each.buffer.empty()) {
        const Buffer& buffer = input.buffers[each.buffer];
        shared.fill(input, buffer);
        offset = shared.offset_of(buffer.name) + each.first * buffer.layout().type().size();
      }
      offsets_in(shared)[i] = static_cast<int64_t>(offset);
    }
    return shared;
  }

  void pass(const arg::Buffer& given, const ReferenceInput& input, const Scope& scope) {
    const Buffer& buffer = input.buffers[given.name];
    const Type& type = buffer.layout().type();
    const std::string held = type.is_numeric() && !given.cast ? c_name_of(type.scalar()) : "void";
    const size_t first = given.offset ? evaluate_size(*given.offset, scope, "an offset") : 0;
    if (first > buffer.layout().count()) given.offset->site.refuse("{} has no element {}", given.name, first);
    passed_.push_back({{CArgument::Form::pointer, held}, given.name, first});
  }

  void pass(const arg::Value& given, const ReferenceInput& /*input*/, const Scope& scope) {
    if (!given.type && given.data.kind != Data::Kind::value)
      given.data.location.refuse(R"(a C function needs the type of this; write {{"type": ..., "value": ...}})");
    Type type = given.type ? *given.type : Type(evaluate(given.data.value, scope).type);
    // The prototype converts a plain number.
    if (type.kind() == Type::Kind::scalar && is_float(type.scalar()) && (!given.type || type.size() < 4))
      type = Type(Scalar::f64);
    const Array value(Layout(type, {1}));
    const std::vector<Cell> cells = evaluate_element(given.data, type, scope);
    for (size_t leaf = 0; leaf < cells.size(); ++leaf) value.write(leaf, cells[leaf]);
    const bool is_scalar = type.kind() == Type::Kind::scalar;
    const CArgument argument{CArgument::Form::value, is_scalar ? c_name_of(type.scalar()) : type.name(),
                             is_scalar           ? ""
                             : type.is_numeric() ? "cl_"
                                                 : "struct "};
    passed_.push_back({argument, "", 0, value});
  }

  void pass(const arg::Null& /*null*/, const ReferenceInput& /*input*/, const Scope& /*scope*/) {
    passed_.emplace_back();
  }
  void pass(const arg::Local& /*local*/, const ReferenceInput& /*input*/, const Scope& /*scope*/) {}
  void pass(const Sampler& /*sampler*/, const ReferenceInput& /*input*/, const Scope& /*scope*/) {}

  const reference::C& function_;
  HostCompiler& compiler_;
  ReferenceOptions options_;
  std::vector<Passed> passed_;
  std::vector<CArgument> arguments_;
};

}  // namespace

std::unique_ptr<ExternalReference> c_function(const reference::C& function, const Location& location,
                                              HostCompiler& compiler, const ReferenceOptions& options) {
  return std::make_unique<CFunction>(function, location, compiler, options);
}

}  // namespace clrun
