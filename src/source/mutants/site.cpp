#include "source/mutants/site.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace clrun {

SourceFault& FaultSite::add(std::string kind, const Stretch& change, std::string replacement) const {
  using Use = SourceFault::Use;
  SourceFault& fault = faults.emplace_back();
  fault.kind = std::move(kind);
  fault.change = change;
  fault.replacement = std::move(replacement);
  if (fault.replacement.empty() && parent.kind == Code::Kind::list &&
      change.end - change.first == code.stretch.end - code.stretch.first)
    fault.replacement = "(void)0";
  fault.expression = code.stretch;
  fault.use = use;
  // A barrier that depends on a choice at run time is more than some compilers can take.
  fault.needs_own_build = code.waits;
  if (code.has_effect || use == Use::effect || (use == Use::value && code.type.sort == ValueKind::other)) return fault;
  fault.alters = fmt::format("{3}({0}({1}) != {0}({2}))", use == Use::truth ? "!" : "", fault.changed(),
                             code.stretch.spelling(), code.type.lanes > 1 ? "any" : "");
  fault.if_never = "the change never alters a value: what it is about is always 0 or 1, or its loop never repeats";
  if (code.type.sort == ValueKind::real)
    fault.if_sometimes = "the change is lost or within the tolerance: use data for which it matters more";
  return fault;
}

SourceFault& FaultSite::add_sum(std::string kind, const std::string& sum) const {
  const bool is_operand = parent.kind == Code::Kind::binary || parent.kind == Code::Kind::prefix ||
                          (parent.kind == Code::Kind::other && parent.stretch);
  const bool stands_alone = !is_operand || parent.name.ends_with('=') || contains({"<", ">"}, parent.name);
  return add(std::move(kind), code.stretch, stands_alone ? sum : "(" + sum + ")");
}

Stretch FaultSite::operator_tokens() const {
  return code.stretch.part(code.parts[0].stretch.end, code.parts[1].stretch.first);
}

std::string as_operand(const Code& code) {
  const bool is_loose = code.kind == Code::Kind::binary || code.kind == Code::Kind::choice ||
                        (code.kind == Code::Kind::constant && code.stretch.spelling().find(' ') != std::string::npos);
  return is_loose ? "(" + code.stretch.spelling() + ")" : code.stretch.spelling();
}

std::string one_more(const Code& code) {
  const bool binds_closely = code.kind == Code::Kind::binary && contains({"+", "-", "*", "/", "%"}, code.name);
  return (binds_closely ? code.stretch.spelling() : as_operand(code)) + " + 1";
}

std::string way_to_reach(const Code& code) {
  if (!code.reads_data)
    return "add other sizes or inputs; a bounds test needs a size that is no multiple of the work-group";
  const bool is_about_sign = std::ranges::any_of(code.bare().parts, [](const Code& part) { return part.is(0); });
  return is_about_sign ? "add inputs of either sign, negative ones too" : "widen the range of the inputs";
}

}  // namespace clrun
