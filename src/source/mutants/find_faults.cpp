#include "source/mutants/find_faults.hpp"

#include <algorithm>
#include <map>

#include "expr/evaluate.hpp"
#include "job/cases.hpp"
#include "source/mutants/reachable_code.hpp"
#include "source/mutants/site.hpp"
#include "source/text/defines.hpp"

namespace clrun {
namespace {

/// Goes through statements and expressions, and knows what each is used for.
class FaultFinder {
 public:
  using Use = SourceFault::Use;
  using Kind = Code::Kind;

  explicit FaultFinder(std::vector<SourceFault>& faults) : faults_(faults) {}

  void visit(const Code& code, const Code& parent, Use use) {
    if (code.stretch && !add_own_faults({code, parent, use, faults_})) return;
    if (code.kind == Kind::loop) return visit_loop(code);
    if (code.kind == Kind::branch || code.kind == Kind::choice) add_guard_faults(code);
    if (code.kind == Kind::subscript) add_one(code.parts[1], code, "index");
    for (size_t i = 0; i < code.parts.size(); ++i) visit(code.parts[i], code, use_of_part(code, i, use));
  }

  /// A table's values must be constants, so each fault takes a build. A few will do.
  void visit_table(const Code& table) {
    constexpr size_t most = 4;
    std::vector<SourceFault> all;
    FaultFinder(all).visit(table, {}, Use::value);
    for (size_t i = 0; i < std::min(most, all.size()); ++i) {
      SourceFault& fault = faults_.emplace_back(all[all.size() <= most ? i : i * (all.size() - 1) / (most - 1)]);
      fault.expression = {};
      fault.needs_own_build = true;
    }
  }

 private:
  static Use use_of_part(const Code& code, size_t index, Use own) {
    const bool is_scalar = code.parts[index].type.lanes == 1;
    if (code.kind == Kind::block || code.kind == Kind::selection || (code.kind == Kind::branch && index > 0))
      return Use::effect;
    if ((code.kind == Kind::branch || code.kind == Kind::choice) && index == 0 && is_scalar) return Use::truth;
    if (contains({"&&", "||", "!"}, code.name) && code.type.lanes == 1) return Use::truth;
    if (code.kind == Kind::list) return index == 0 ? Use::effect : own;
    return code.kind == Kind::parentheses || code.kind == Kind::stand_in ? own : Use::value;
  }

  /// False if its parts are to have none.
  static bool add_own_faults(const FaultSite& site) {
    const Code& code = site.code;
    if (code.kind == Kind::call) return add_call_faults(site);
    if (code.kind == Kind::constant && site.use == Use::value) add_constant_fault(site);
    if (code.kind == Kind::binary || code.kind == Kind::prefix) add_operator_faults(site);
    if (site.use == Use::effect && code.has_effect && code.kind != Kind::parentheses)
      site.add("statement", code.stretch, "");
    return code.name != "&" || code.kind != Kind::prefix || code.parts[0].kind != Kind::constant;
  }

  void add_one(const Code& code, const Code& parent, const char* kind) {
    if (code.stretch && code.kind != Kind::constant && code.type.sort == ValueKind::integer)
      FaultSite{code, parent, Use::value, faults_}.add(kind, code.stretch, one_more(code));
  }

  /// Each side of an && or an || has faults of its own.
  void add_guard_faults(const Code& branch) {
    const Code& condition = branch.parts[0];
    if (!condition.stretch || condition.type.lanes > 1 || contains({"&&", "||"}, condition.bare().name)) return;
    for (const bool always : {true, false}) {
      if (branch.parts.size() == 2 && always == branch.parts[1].ends_in_jump()) continue;
      FaultSite{condition, branch, Use::truth, faults_}
          .add("guard", condition.stretch, always ? "true" : "false")
          .if_never =
          fmt::format("`{}` is always {}: {}", condition.stretch.spelling(), always, way_to_reach(condition));
    }
  }

  void visit_loop(const Code& loop) {
    visit_start(loop.parts[0]);
    visit(loop.parts[1], loop, Use::truth);
    visit_step(loop.parts[2], loop);
    visit(loop.parts[3], loop, Use::effect);
  }

  void visit_start(const Code& start) {
    if (start.kind == Kind::block || start.kind == Kind::list) {
      for (const Code& part : start.parts) visit_start(part);
    } else if (!start.parts.empty()) {
      // A declaration, or an assignment.
      if (start.kind == Kind::other || start.name == "=") add_one(start.parts.back(), start, "bound");
      visit(start.parts.back(), start, Use::value);
    }
  }

  /// A step that is dropped or reversed would only hang.
  void visit_step(const Code& step, const Code& loop) {
    if (step.kind == Kind::list) {
      for (const Code& part : step.parts) visit_step(part, loop);
    } else if (step.stretch && (step.name == "++" || step.name == "--")) {
      const std::string twice = fmt::format("{} {}= 2", as_operand(step.parts[0]), step.name[0]);
      FaultSite{step, loop, Use::effect, faults_}.add("bound", step.stretch, twice);
    } else if (step.name.ends_with('=')) {
      add_one(step.parts[1], step, "bound");
      visit(step.parts[1], step, Use::value);
    }
  }

  std::vector<SourceFault>& faults_;
};

/// A define may name a loop's variable, so these are the params with each loop in its first few turns.
std::vector<Constants> with_loop_variables(const Job& job, const Constants& params) {
  constexpr Cell most_turns = 8;
  std::vector<Constants> all;
  for (Cell turn = 0; turn < most_turns; ++turn) {
    Scope scope = scope_of(job, params);
    const auto add_variable = [&](const Syntax& range) {
      Cell value = turn;
      try {
        value = std::min(evaluate_as(range[0], scope, Scalar::i64).cell + turn,
                         evaluate_as(range[1], scope, Scalar::i64).cell - 1);
      } catch (const Error&) {
        // It depends on a buffer.
      }
      scope.constants.push_back({range.text, Number::integer(value)});
    };
    for_each_step(job.steps, [&](const Step& step) {
      if (const auto* loop = std::get_if<step::For>(&step.action))
        std::ranges::for_each(loop->ranges.children, add_variable);
    });
    all.push_back(scope.constants);
  }
  return all;
}

std::string program_key(const Job& job, const BuildSpec& program, const Constants& constants) {
  return join({define_lines(job, program, constants), join(program.sources, ",", std::mem_fn(&Path::path)),
               join(program.code, "\n", std::mem_fn(&CodeLines::text)), join(program.options),
               join(program.include_folders),
               join(program.linked, "", [&](const BuildSpec& unit) { return program_key(job, unit, constants); })});
}

struct LaunchedProgram {
  const BuildSpec* spec;
  Constants constants;
  Strings kernels;  ///< An empty name is that of the only one.
};

std::map<std::string, LaunchedProgram> programs_of(const Job& job, const Constants& params) {
  std::map<std::string, LaunchedProgram> programs;
  for (const Constants& constants : with_loop_variables(job, params)) {
    for (const step::Launch* launch : launches_among(job.steps)) {
      if (launch->program.is_compiled()) continue;
      const LaunchedProgram program{&launch->program, constants, {}};
      programs.try_emplace(program_key(job, launch->program, constants), program)
          .first->second.kernels.push_back(launch->kernel);
    }
  }
  return programs;
}

}  // namespace

FoundFaults find_faults(const Job& job, const Constants& params, const Strings& kernels, const DeviceInfo& device) {
  FoundFaults found;
  FaultFinder finder(found.faults);
  for (const auto& [key, each] : programs_of(job, params)) {
    std::list<Source> sources;
    std::list<ReadProgram> units;
    const auto read = [&, &constants = each.constants](const BuildSpec& spec) {
      const Source& source =
          sources.emplace_back(assemble_source(spec, define_lines(job, spec, constants), {*job.file, {}}));
      const ReadProgram& unit =
          units.emplace_back(source, promised_dialect(device, source, spec.options), Strings(), false);
      if (!unit.error.empty())
        found.warnings.push_back("code that Clang cannot read has no mutants, such as " + unit.error);
    };
    read(*each.spec);
    std::ranges::for_each(each.spec->linked, read);
    const ReachableCode code = reachable_code(units, contains(each.kernels, "") ? kernels : each.kernels);

    for (const Code& function : code.functions) finder.visit(function, {}, SourceFault::Use::effect);
    for (const Code& table : code.tables) finder.visit_table(table);
  }
  return found;
}

std::string programs_key(const Job& job, const Constants& params) {
  return join(programs_of(job, params), "\n", [](const auto& each) { return each.first + join(each.second.kernels); });
}

}  // namespace clrun
