#include "job/checked_job.hpp"

#include <map>

#include "core/base/files.hpp"
#include "expr/evaluate.hpp"
#include "expr/lower/claim.hpp"
#include "job/cases.hpp"
#include "job/data/elements.hpp"
#include "job/data/formula.hpp"
#include "job/data/generated.hpp"
#include "job/data/initialise.hpp"
#include "job/turns.hpp"

namespace clrun {
namespace {

void require_file(const std::string& path, const Location& location) {
  const FileFacts facts = location.disk().facts_of(path);
  if (facts.number == 0 && path.find_first_of("\b\f\n\r\t") != std::string::npos)
    location.refuse(R"(this path has an escape of JSON, such as \t or \n; write / between its parts)");
  if (facts.number == 0) location.refuse("there is no file {}", path);
  if (!facts.is_file)
    location.refuse("{} is {}, and not a plain file", path, facts.is_folder ? "a folder" : "a pipe or a device");
}

/// Lowers each expression of a job once, in the scope that it will have. Buffers have a layout there, but no data.
class Analysis {
 public:
  Analysis(const Job& job, const Constants& params) : job_(job), scope_(scope_of(job, params)) {
    scope_.contents = [this](const std::string& name, Moment moment) {
      if (moment == Moment::before && among_steps_ && !read_before.contains(name)) read_before.push_back(name);
      if (moment == Moment::reference) note_read_of_reference(name);
      return buffers_.at(name);
    };
    check(job.constraints, job.program);
    for (const BufferSpec& buffer : job.buffers) declare(buffer);
    among_steps_ = true;
    check(job.steps);
    among_steps_ = false;
    check(job.checks, job.bytes, job.flops);
    if (job.reference) std::visit([this](const auto& form) { this->check(form); }, job.reference->form);
  }

  void check_turns() const {
    if (knows_shapes_) require_few_turns(job_, scope_);
  }

  Named<std::string> read_before;
  Strings read_from_reference;

 private:
  void note_read_of_reference(const std::string& name) {
    if (!job_.reference) refuse(R"(the job has no "reference")");
    if (!in_check_) refuse("only a check can read the reference");
    add_once(read_from_reference, name);
  }

  void declare(const BufferSpec& buffer) {
    if (const auto* file = std::get_if<init::File>(&buffer.initialiser.how))
      require_file(file->path, buffer.initialiser.location);
    std::optional<Shape> shape;
    for (const Syntax& extent : buffer.shape) (shape ? *shape : shape.emplace()).push_back(extent_of(extent));
    const Layout layout = buffer.shares.empty() || (shape && !knows_shapes_)
                              ? layout_of(buffer, shape)
                              : layout_in(buffers_.at(buffer.shares)->layout, buffer, shape);
    if (buffer.placement.is_array && layout.shape().size() != 2 && layout.shape().size() != 3)
      buffer.location.refuse("the shape of an array of images is their number, then one or two extents");
    check_contents(buffer.initialiser, layout);
    buffers_[buffer.name] = generated_contents(buffer.name, layout, nullptr, 0);
    scope_.buffers.push_back(buffer.name);
  }

  /// 1 stands in for an extent that depends on data. Later ones may follow from it, so from then on it stands in for
  /// all.
  size_t extent_of(const Syntax& extent) {
    const std::optional<Number> value = outline(extent, scope_).value;
    if (value && knows_shapes_) return evaluate_size(extent, scope_, "a shape");
    knows_shapes_ = false;
    return 1;
  }

  void check_contents(const Initialiser& initialiser, const Layout& layout) {
    const auto& how = initialiser.how;
    const Location& location = initialiser.location;
    if (const auto* uniform = std::get_if<init::Uniform>(&how)) check(uniform->min, uniform->max);
    if (const auto* normal = std::get_if<init::Normal>(&how)) check(normal->mean, normal->stddev);
    if (const auto* pick = std::get_if<init::Pick>(&how)) check(pick->from);
    if (const auto* values = std::get_if<init::Values>(&how)) check_values(values->data, layout.type(), scope_);
    if (const auto* file = std::get_if<init::File>(&how)) require_file(file->path, location);
    if (const auto* fill = std::get_if<init::Fill>(&how)) {
      if (check_values(fill->data, layout.type(), scope_) == 0) location.refuse("\"fill\" is an empty list");
    }
    if (const auto* range = std::get_if<init::Range>(&how)) {
      if (!layout.type().is_numeric()) location.refuse(R"("range" counts through numbers; for a struct use "expr")");
      check(range->start, range->step);
    }
    if (const auto* formula = std::get_if<init::Formula>(&how)) {
      Graph graph;
      lower_formula(formula->data, layout, scope_, 0, graph);
    }
  }

  template <class... Parts>
  void check(const Parts&... parts) {
    (check_part(parts), ...);
  }

  template <class Part>
  void check_part(const std::vector<Part>& parts) {
    for (const Part& part : parts) check(part);
  }
  void check_part(const std::optional<Syntax>& expression) {
    if (expression) check(*expression);
  }
  void check_part(const Syntax& expression) { outline(expression, scope_); }

  void check_part(const BuildSpec& program) {
    for (const SpecConstant& constant : program.constants) check(constant.value);
    for (const Path& source : program.sources) require_file(source.path, source.location);
    check(program.linked);
  }

  void check_part(const Data& data) {
    if (data.kind == Data::Kind::value) outline_lanes(data.value, scope_);
    check(data.items);
  }

  void check_part(const Argument& argument) {
    if (const auto* value = std::get_if<arg::Value>(&argument.what)) check(value->data);
    if (const auto* buffer = std::get_if<arg::Buffer>(&argument.what)) check(buffer->offset, buffer->count);
    if (const auto* local = std::get_if<arg::Local>(&argument.what)) check(local->count);
  }

  void check_part(const Check& written) {
    Graph graph;
    in_check_ = true;
    const Claim claim = lower_claim(written, scope_, graph, [](Ref) { return 1; });
    if (written.repeat) scope_.contents(claim.target->contents->name, Moment::before);
    for (const std::string& name : written.rest_is_untouched ? claim.subjects : Strings())
      scope_.contents(name, Moment::before);
    check(written.repeat, written.outliers, written.ulp, written.abs, written.rel);
    in_check_ = false;
  }

  void check_part(const Step& step) {
    check(step.condition);
    std::visit([this](const auto& action) { this->check(action); }, step.action);
  }

  void check_part(const step::Launch& launch) {
    check(launch.program, launch.global, launch.local, launch.offset, launch.arguments);
  }
  void check_part(const step::Set& set) { check_contents(set.initialiser, buffers_.at(set.buffer)->layout); }
  void check_part(const step::Swap& /*swap*/) {}
  void check_part(const step::Group& group) { check(group.steps); }
  void check_part(const step::While& loop) { check(loop.condition, loop.limit, loop.steps); }
  void check_part(const step::Expect& expect) { check(expect.checks); }

  void check_part(const reference::Kernels& kernels) { check(kernels.steps); }
  void check_part(const reference::Python& python) { require_file(python.file.path, python.file.location); }
  void check_part(const reference::C& c) {
    require_file(c.file.path, c.file.location);
    if (c.arguments) check(*c.arguments);
  }
  void check_part(const reference::Files& files) {
    for (const reference::Files::Stored& stored : files.stored) require_file(stored.file.path, stored.location);
  }

  /// The body is checked for the first turn.
  void check_part(const step::For& loop) {
    for (const Syntax& range : loop.ranges.children) {
      check(range[1]);
      const Outline first = outline(range[0], scope_);
      scope_.constants.push_back({range.text, first.value.value_or(Number::integer(1).fitted(first.type))});
    }
    check(loop.steps);
    for (size_t left = loop.ranges.children.size(); left > 0; --left) scope_.constants.pop_back();
  }

  const Job& job_;
  Scope scope_;
  std::map<std::string, ContentsPtr> buffers_;
  bool among_steps_ = false;
  bool in_check_ = false;
  bool knows_shapes_ = true;
};

}  // namespace

CheckedJob::CheckedJob(Job job, const Constants& case_params) : Job(std::move(job)) {
  const Analysis analysis(*this, case_params);
  read_before_launch = analysis.read_before.items();
  read_from_reference = analysis.read_from_reference;
}

void CheckedJob::check_case(const Constants& case_params) const { Analysis(*this, case_params).check_turns(); }

}  // namespace clrun
