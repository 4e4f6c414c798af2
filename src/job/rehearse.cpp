#include "job/rehearse.hpp"

#include <map>

#include "base/files.hpp"
#include "expr/evaluate.hpp"
#include "expr/lower/claim.hpp"
#include "job/cases.hpp"
#include "job/data/generated.hpp"
#include "job/data/initialise.hpp"

namespace clrun {
namespace {

void require_file(const std::string& path, const Location& location) {
  if (!is_file(path)) location.refuse("there is no file {}", path);
}

class Rehearsal {
 public:
  Rehearsal(const Job& job, const Constants& params) : scope_(scope_of(job, params)) {
    scope_.rehearsal = true;
    scope_.contents = [this](const std::string& name, Moment moment) {
      if (moment == Moment::before && in_step_ && !contains(read_before, name)) read_before.push_back(name);
      return buffers_.at(name);
    };
    for (const Syntax& constraint : job.constraints) evaluate(constraint, scope_);
    sources(job.program);
    for (const BufferSpec& buffer : job.buffers) {
      data_file(buffer.initialiser);
      buffers_[buffer.name] = generated_contents(buffer.name, initialise(buffer, scope_, {}).layout, nullptr, 0);
      scope_.buffers.push_back(buffer.name);
    }
    in_step_ = true;
    steps(job.steps);
    in_step_ = false;
    (*this)(step::Expect{job.checks});
    optionals({&job.bytes, &job.flops});
  }

  void operator()(const step::Launch& launch) {
    sources(launch.program);
    for (const std::vector<Syntax>* range : {&launch.global, &launch.local, &launch.offset}) {
      for (const Syntax& extent : *range) evaluate(extent, scope_);
    }
    for (const Argument& argument : launch.arguments) {
      if (const auto* value = std::get_if<arg::Value>(&argument.what)) data(value->data);
      if (const auto* local = std::get_if<arg::Local>(&argument.what)) evaluate(local->count, scope_);
    }
  }

  void operator()(const step::Set& set) {
    data_file(set.initialiser);
    make_contents(set.buffer, buffers_.at(set.buffer)->layout, set.initialiser, scope_, {});
  }

  void operator()(const step::Swap& /*swap*/) {}
  void operator()(const step::Group& group) { steps(group.steps); }

  void operator()(const step::For& loop) {
    for (const Syntax& range : loop.ranges.children) {
      evaluate(range[1], scope_);
      scope_.constants.push_back({range.text, evaluate(range[0], scope_)});
    }
    steps(loop.steps);
    scope_.constants.resize(scope_.constants.size() - loop.ranges.children.size());
  }

  void operator()(const step::While& loop) {
    evaluate(loop.condition, scope_);
    optionals({&loop.limit});
    steps(loop.steps);
  }

  void operator()(const step::Expect& expect) {
    for (const Check& check : expect.checks) {
      Graph graph;
      const Claim claim = lower_claim(check, scope_, graph, [](Ref) { return 1; });
      if (check.repeat) scope_.contents(claim.target->contents->name, Moment::before);
      optionals({&check.repeat, &check.outliers});
      for (const std::vector<Syntax>* amounts : {&check.ulp, &check.abs, &check.rel}) {
        for (const Syntax& amount : *amounts) evaluate(amount, scope_);
      }
    }
  }

  Strings read_before;

 private:
  void steps(const Steps& all) {
    for (const Step& step : all) {
      optionals({&step.condition});
      std::visit(*this, step.action);
    }
  }

  void optionals(std::initializer_list<const std::optional<Syntax>*> expressions) {
    for (const std::optional<Syntax>* expression : expressions) {
      if (*expression) evaluate(**expression, scope_);
    }
  }

  void data(const Data& tree) {
    if (tree.kind == Data::Kind::value) evaluate_lanes(tree.value, scope_);
    for (const Data& item : tree.items) data(item);
  }

  static void sources(const BuildSpec& program) {
    for (const Path& source : program.sources) require_file(source.path, source.location);
  }

  static void data_file(const Initialiser& initialiser) {
    if (const auto* file = std::get_if<init::File>(&initialiser.how)) require_file(file->path, initialiser.location);
  }

  Scope scope_;
  std::map<std::string, ContentsPtr> buffers_;
  bool in_step_ = false;
};

}  // namespace

Strings rehearse(const Job& job, const Constants& params) { return Rehearsal(job, params).read_before; }

}  // namespace clrun
