#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "source/mutants/site.hpp"

namespace clrun {
namespace {

using Pairs = std::map<std::string, std::string>;

Stretch name_of_call(const Code& call) { return call.stretch.part(call.stretch.first, call.stretch.first + 1); }

bool add_id_faults(const FaultSite& site) {
  static const Pairs mistaken{{"get_global_id", "get_local_id"},     {"get_local_id", "get_global_id"},
                              {"get_group_id", "get_local_id"},      {"get_global_size", "get_local_size"},
                              {"get_local_size", "get_global_size"}, {"get_num_groups", "get_local_size"}};
  const Code& call = site.code;
  if (!mistaken.contains(call.name) || call.parts.size() != 1) return false;
  site.add("id", name_of_call(call), mistaken.at(call.name)).if_never =
      "the two are equal in every case: add a size for which they differ, with several work-groups";
  if (const Code& dimension = call.parts[0]; dimension.kind == Code::Kind::constant) {
    site.add("id", dimension.stretch, dimension.is(1) ? "0" : "1").if_never =
        "the two dimensions are alike in every case: add sizes that differ";
  }
  return true;
}

/// What an atomic function does, without being one. Empty if that cannot be said here.
std::string plain_form(const FaultSite& site) {
  static const Pairs signs{{"add", "+"}, {"sub", "-"}, {"and", "&"}, {"or", "|"}, {"xor", "^"}};
  const Code& call = site.code;
  const std::vector<std::string_view> words = split(call.name, '_');
  const bool is_of_atomic_type = words.size() > 2 && words[1] == "fetch";
  const std::string name(words[is_of_atomic_type ? 2 : 1]);
  const std::string pointer = call.parts[0].stretch.spelling();
  const std::string target = call.parts[0].name == "&" && call.parts[0].kind == Code::Kind::prefix
                                 ? as_operand(call.parts[0].parts[0])
                                 : "(*" + as_operand(call.parts[0]) + ")";
  if (name == "inc" || name == "dec") return target + (name == "inc" ? "++" : "--");
  if (call.parts.size() < 2) return "";
  const std::string value = as_operand(call.parts[1]);
  const auto combined = [&](const std::string& old) {
    return signs.contains(name) ? fmt::format("{} {} {}", old, signs.at(name), value)
                                : fmt::format("{}({}, {})", name, old, value);
  };
  if (!signs.contains(name) && name != "min" && name != "max") return "";
  if (site.use != SourceFault::Use::effect)
    return name == "add" && !is_of_atomic_type ? fmt::format("(({0} += {1}) - {1})", target, value) : "";
  if (is_of_atomic_type) return fmt::format("atomic_store({}, {})", pointer, combined("atomic_load(" + pointer + ")"));
  return signs.contains(name) ? fmt::format("{} {}= {}", target, signs.at(name), value)
                              : target + " = " + combined(target);
}

/// Leaves one argument in place of the call.
void add_removal(const FaultSite& site, size_t argument, std::string if_never) {
  const Code& kept = site.code.parts[argument];
  const ValueKind& type = site.code.type;
  if (kept.kind == Code::Kind::constant || kept.type.sort != type.sort || kept.type.lanes != type.lanes ||
      (kept.type != type && type.lanes > 1))
    return;
  SourceFault& fault = site.add("guard", site.code.stretch, as_operand(kept));
  fault.if_never = std::move(if_never);
  // A choice at run time would convert it back, as from int to the uint of abs().
  fault.needs_own_build |= kept.type != type;
}

void add_limit_faults(const FaultSite& site) {
  const Code& call = site.code;
  const std::string idle = fmt::format("this {} never takes effect: {}", call.name, way_to_reach(call));
  if (contains({"fabs", "abs"}, call.name))
    add_removal(site, 0, fmt::format("`{}` is never negative: add negative inputs", call.parts[0].stretch.spelling()));
  if (contains({"clamp", "min", "max", "fmin", "fmax"}, call.name)) add_removal(site, 0, idle);
  if (contains({"min", "max", "fmin", "fmax"}, call.name)) add_removal(site, 1, idle);
}

}  // namespace

bool add_call_faults(const FaultSite& site) {
  static const Pairs opposites{{"min", "max"}, {"max", "min"}, {"floor", "ceil"}, {"ceil", "floor"},
                               {"sin", "cos"}, {"cos", "sin"}, {"any", "all"},    {"all", "any"}};
  const Code& call = site.code;
  const std::string& name = call.name;
  if (name.ends_with("barrier")) site.add("barrier", call.stretch, "").is_race = true;
  if (name.ends_with("barrier") || name.ends_with("fence") || name == "printf" || name == "prefetch") return false;
  if (site.use == SourceFault::Use::effect && call.has_effect) site.add("statement", call.stretch, "");
  // A macro may have made the call.
  if (name_of_call(call).spelling() != name || call.parts.empty() ||
      !std::ranges::all_of(call.parts, [](const Code& part) { return bool{part.stretch}; }))
    return !name.starts_with("get_");
  if (add_id_faults(site)) return false;

  for (const auto& [ending, opposite] : opposites) {
    const std::string start = name.substr(0, name.size() - std::min(name.size(), ending.size()));
    if (name.ends_with(ending) && (start.empty() || start == "f" || start.ends_with('_')))
      site.add("function", name_of_call(call), start + opposite);
  }
  add_limit_faults(site);
  if (name.starts_with("atomic_") || name.starts_with("atom_")) {
    const bool is_plain_enough = std::ranges::none_of(call.parts, &Code::has_effect) &&
                                 (call.parts[0].name != "&" || call.parts[0].parts[0].stretch);
    if (const std::string plain = is_plain_enough ? plain_form(site) : ""; !plain.empty())
      site.add("atomic", call.stretch, plain).is_race = true;
  }
  return true;
}

}  // namespace clrun
