#include <map>

#include "core/base/text.hpp"
#include "source/mutants/site.hpp"

namespace clrun {
namespace {

void add_comparison_faults(const FaultSite& site) {
  const Code& code = site.code;
  const std::string& name = code.name;
  const Stretch sign = site.operator_tokens();
  if (name == "==" || name == "!=") {
    site.add("comparison", sign, name == "==" ? "!=" : "==");
    return;
  }
  // Floats are hardly ever equal, so for them < and <= are the same.
  if (code.parts[0].taken_as.sort == ValueKind::real) {
    site.add("comparison", sign, (name[0] == '<' ? ">" : "<") + name.substr(1));
    return;
  }
  const bool is_bound = site.parent.kind == Code::Kind::loop;
  site.add(is_bound ? "bound" : "comparison", sign, name.size() == 1 ? name + "=" : name.substr(0, 1)).if_never =
      fmt::format("the sides of `{}` are never equal: add a case in which they are", code.stretch.spelling());
  // The other way. A constant has a fault of its own.
  const Code& side = code.parts[name == "<" || name == ">=" ? 0 : 1];
  if (is_bound && side.kind != Code::Kind::constant) site.add("bound", side.stretch, one_more(side));
}

void add_swap(const FaultSite& site, const std::string& name, std::string_view ending) {
  static const std::map<std::string, std::string> swaps{{"+", "-"}, {"-", "+"},   {"*", "/"},   {"/", "*"},
                                                        {"%", "/"}, {"<<", ">>"}, {">>", "<<"}, {"&", "|"},
                                                        {"|", "&"}, {"^", "|"},   {"&&", "||"}, {"||", "&&"}};
  const Code& code = site.code;
  if (!swaps.contains(name) || code.parts[1].is(name == "*" || name == "/" ? 1 : 0)) return;
  const std::string other = swaps.at(name) + std::string(ending);
  if (name.find_first_of("&|^") == std::string::npos || site.parent.kind != Code::Kind::binary || !ending.empty()) {
    site.add("operator", site.operator_tokens(), other);
    return;
  }
  site.add("operator", code.stretch,
           fmt::format("({} {} {})", code.parts[0].stretch.spelling(), other, code.parts[1].stretch.spelling()));
}

/// Drops one operand with the operator.
SourceFault& add_drop(const FaultSite& site, const char* kind, size_t operand) {
  const Stretch& whole = site.code.stretch;
  const Stretch sign = site.operator_tokens();
  return site.add(kind, operand == 0 ? whole.part(whole.first, sign.end) : whole.part(sign.first, whole.end), "");
}

void add_drops(const FaultSite& site) {
  const Code& code = site.code;
  for (const size_t operand : {0U, 1U}) {
    const Code& dropped = code.parts[operand];
    const ValueKind& left = code.parts[1 - operand].type;
    // A choice at run time would convert another type back.
    const bool is_alike = left == code.type;
    const bool is_term = code.name == "+" || (code.name == "-" && operand == 1);
    if (is_term && is_alike && !dropped.is(0)) add_drop(site, "term", operand);
    if ((code.name == "&&" || code.name == "||") && dropped.kind != Code::Kind::constant &&
        (is_alike || site.use == SourceFault::Use::truth)) {
      add_drop(site, "guard", operand).if_never =
          fmt::format("`{}` never decides: {}", dropped.stretch.spelling(), way_to_reach(dropped));
    }
  }
}

}  // namespace

void add_operator_faults(const FaultSite& site) {
  const Code& code = site.code;
  const std::string& name = code.name;
  if (code.kind == Code::Kind::prefix) {
    if (name == "-" || name == "~" || (name == "!" && site.use == SourceFault::Use::truth))
      site.add("operator", code.stretch.part(code.stretch.first, code.parts[0].stretch.first), "");
    return;
  }
  if (contains({"<", "<=", ">", ">=", "==", "!="}, name)) return add_comparison_faults(site);
  if (name.empty() || (code.parts[1].taken_as.sort == ValueKind::pointer && name != "&&" && name != "||")) return;
  if (!name.ends_with('=')) {
    add_swap(site, name, "");
    return add_drops(site);
  }
  add_swap(site, name.substr(0, name.size() - 1), "=");
  if (name == "+=" && code.type.is_number()) site.add("term", site.operator_tokens(), "=");
}

}  // namespace clrun
