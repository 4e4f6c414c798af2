#include "source/checked/checker.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "source/checked/state.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun::checked {
namespace {

const tree::Node& definition_called(const ReadProgram& program, const std::string& name) {
  if (!program.error.empty()) refuse("Clang cannot read it: {}", program.error);
  for (const tree::Node& node : program.tree.declarations) {
    if (node.name == name && node.body() != nullptr) return node;
  }
  refuse("Clang finds no kernel called {}", name);
}

/// Words before a function's name that its copy must not have. A hook has side effects, and need not be inlined.
bool is_dropped(const std::string& word, bool is_in_attribute, bool is_the_kernel) {
  if (contains({"inline", "__inline", "__inline__"}, word)) return true;
  if (!is_in_attribute) return !is_the_kernel && (word == "kernel" || word == "__kernel");
  return contains({"const", "pure", "always_inline", "__const__", "__pure__", "__always_inline__"}, word);
}

}  // namespace

Copy copy_of(const ReadProgram& program, const std::string& kernel, const CopyOptions& options) {
  return Checker(program, kernel, options).copy();
}

Checker::Checker(const ReadProgram& program, const std::string& kernel, const CopyOptions& options)
    : Rewriter(program),
      kernel_(definition_called(program, kernel)),
      options_(options),
      flow_(definitions_),
      idioms_(definitions_) {
  copy_.sites.emplace_back();
  copy_.sees_groups = copy_.may_wait = idioms_.may_wait;
  copy_.has_atomics = idioms_.has_atomics;
  for (const Node& node : program.tree.declarations) {
    if (node.kind == Kind::variable) variables_[node.declaration] = &node;
  }
  for (const auto& [place, function] : definitions_) survey(*function);
  for (size_t index = 0; index + 1 < kernel_.parts.size(); ++index) {
    const Type& type = *kernel_[index].type;
    if (type.is_pointer())
      copy_.objects[shared_objects_++] = {kernel_[index].name, type.element, type.element->space, index};
    if (type.kind == Type::Kind::sampler)
      copy_.objects[shared_objects_++] = {kernel_[index].name, &type, tree::Space::own, index};
  }
}

void Checker::survey(const Node& function) {
  tree::for_each_node(function, [&](const Node& node) {
    if (node.kind == Kind::variable) variables_[node.declaration] = &node;
    const bool is_vector_by_index = node.kind == Kind::subscript && node[0].type->kind == Type::Kind::vector;
    if (const Node* variable =
            node.is(Kind::prefix, "&") || is_vector_by_index ? tree::variable_under(node[0]) : nullptr)
      addressed_.insert(variable->declaration);
    if (node.kind == Kind::reference && node.type->space == tree::Space::global)
      refuse("the program keeps a variable of its own, {}", node.name);
    const auto mentions = [&](std::string_view part) {
      return node.is_built_in_call() && node.name.find(part) != std::string::npos;
    };
    has_sub_groups_ |= mentions("sub_group");
    // In any version, Clang has wait_group_events() take a generic pointer.
    is_generic_ |= node.type->is_pointer() && node.type->element->space == tree::Space::generic &&
                   node.type->element->name != "event_t";
    copy_.has_unseen_stores |= node.kind == Kind::assembly;
    if (node.kind == Kind::assembly) copy_.unseen_access = "inline assembly";
    copy_.sees_groups |= node.kind == Kind::assembly || mentions("local") || mentions("group") || mentions("barrier") ||
                         (node.type->is_pointer() ? *node.type->element : *node.type).space == tree::Space::local;
  });
}

Copy Checker::copy() {
  std::string text;
  for (size_t known = SIZE_MAX; std::exchange(known, shaded_.size()) != shaded_.size();) text = rewrite();
  if (shared_objects_ > clrun_most_objects) refuse("it has more than {} buffers and arrays", int{clrun_most_objects});
  if (largest_access_ > clrun_spare_bytes / 2) refuse("it copies a struct of {}", bytes_text(largest_access_));

  copy_.cell_words = idioms_.has_atomics ? 6 : 4;
  // NVIDIA takes a pointer with no address space for a generic one in any version.
  if (!is_generic_) copy_.text = "#define __private\n";
  const auto define = [&](std::string_view name, const auto& value) {
    copy_.text += fmt::format("#define CLRUN_{} {}\n", name, value);
  };
  // Barriers of sub-groups and fences are counted in the same clock.
  const int fence_bits = has_sub_groups_ ? 3 : 5;
  define("OBJECTS", std::max<size_t>(shared_objects_, 1));
  define("SPARE", (largest_access_ + 127) / 128);
  define("CELL", copy_.cell_words);
  define("SUB_BITS", has_sub_groups_ ? 7 : 0);
  define("FENCE_BITS", idioms_.has_atomics ? fence_bits : 0);
  define("GENERIC", is_generic_ ? 1 : 0);
  define("HOT", options_.inlines_hooks ? "CLRUN_TINY" : "CLRUN_COLD");
  define("IS_BOUNDS_ONLY", options_.is_bounds_only ? 1 : 0);
  copy_.text += fmt::format("{}\n{}", hooks(), text);
  return std::move(copy_);
}

size_t Checker::site(const Node& node) {
  // The shadow of a number has 15 bits for one.
  constexpr size_t most_sites = 0x7FFF;
  constexpr size_t longest_text = 60;
  const auto [entry, is_new] = sites_.try_emplace(&node, copy_.sites.size());
  if (entry->second > most_sites) refuse("it has more than {} operations to check", most_sites);
  if (!is_new) return entry->second;
  const bool is_variable = node.kind == Kind::variable;
  const bool is_short = node.to - node.from <= longest_text;
  copy_.sites.push_back({is_variable ? node.declaration : node.from,
                         is_variable ? node.name
                         : is_short  ? join(words_of(program_.text_of(node)), " ")
                                     : "",
                         &node});
  return entry->second;
}

std::string Checker::temporary(std::string_view type, std::string_view extent) {
  std::string name = fmt::format("clrun_t{}", temporaries_++);
  top_ += fmt::format("{} {}{};\n", type, name, extent);
  return name;
}

std::string Checker::shadow_for(const Type& type) {
  return type.is_aggregate() ? temporary("uchar", fmt::format("[{}]", std::max<uint64_t>(type.size, 1)))
                             : temporary(shadow_type_for(type));
}

std::string Checker::heading(const Node& function, size_t start) const {
  const bool is_the_kernel = function.name == kernel_.name;
  const size_t end = function.body() != nullptr ? function.body()->from : function.to;
  const std::string text = between(start, end);
  const CTokens tokens = tokenize_c(text).code;
  const auto [open, close] = parameter_list(function, start, tokens);

  Strings added{is_the_kernel
                    ? "__global ClrunState* clrun_state, __global ulong* clrun_slots, __global ulong* clrun_cells"
                    : "Clrun clrun"};
  const size_t count = function.parts.size() - (function.body() != nullptr ? 1 : 0);
  for (size_t index = 0; !is_the_kernel && index < count; ++index) {
    if (has_shadow(*function[index].type))
      added.push_back(fmt::format("{} clrun_p{}", shadow_type_for(*function[index].type), index));
  }
  if (function.type->is_aggregate()) added.emplace_back("__private uchar* clrun_result_shadow");

  std::string copy = pragmas_between(start, end);
  size_t end_of_attribute = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string& word = tokens[i].text;
    if (word == "__attribute__" && i + 1 < tokens.size()) end_of_attribute = closing_bracket(tokens, i + 1);
    if (!is_the_kernel && i < end_of_attribute &&
        (word.starts_with("reqd_") || word.ends_with("_hint") || word.starts_with("intel_reqd_"))) {
      i = closing_bracket(tokens, i + 1);
    } else if (i == close) {
      copy += (count > 0 ? ", " : "") + join(added) + ")";
    } else if (i > open && i < close ? count > 0 : !is_dropped(word, i < end_of_attribute, is_the_kernel)) {
      copy += (tokens[i].follows_space ? " " : "") + word;
    }
  }
  return "\n" + copy;
}

std::string Checker::entry(const Node& function) {
  const bool is_the_kernel = &function == &kernel_;
  std::string text;
  size_t id = 0;
  for (size_t index = 0; index + 1 < function.parts.size(); ++index) {
    const Node& parameter = function[index];
    const Type& type = *parameter.type;
    if (!has_shadow(type)) continue;
    std::string shadow = is_the_kernel || (type.is_number() && !shaded_.contains(parameter.declaration))
                             ? ""
                             : fmt::format("clrun_p{}", index);
    if (is_the_kernel && type.kind == Type::Kind::sampler)
      shadow = fmt::format("clrun_state->objects[{}].sampler", id++);
    if (is_the_kernel && type.is_pointer()) {
      shadow = fmt::format("(clrun->objects + {})", id++);
      const tree::Space space = type.element->space;
      if (!parameter.name.empty())
        text += fmt::format("CLRUN_PLACE{}({}, {}, {});\n", space == tree::Space::constant ? "_CONSTANT" : "", shadow,
                            space_word(space), parameter.name);
    }
    const std::string bytes = declare(parameter);
    if (!lies_in_memory(parameter)) text += shade(parameter.declaration, type, shadow);
    if (!bytes.empty())
      text += fmt::format("{}->bytes = {}; {}\n", origin_of(parameter), bytes, noting(bytes, type, shadow));
  }
  return text;
}

std::string Checker::function(const Node& node, size_t start) {
  const Node* body = node.body();
  std::string head = heading(node, start);
  copy_.sees_groups |= head.find("reqd_") != std::string::npos;
  if (body == nullptr) return head;
  function_ = &node;
  top_ = "uint clrun_exit = 0; bool clrun_is_late = false;\n";
  temporaries_ = 0;
  const Type& result = *node.type;
  std::string opening = entry(node);
  std::string closing = "clrun_done: ;" + leaving(node);
  if (&node == &kernel_) {
    top_ += "ClrunItem clrun_item; const Clrun clrun = &clrun_item;\n";
    // With no barrier, a group may have more items than the range.
    opening.insert(0, fmt::format("{} clrun_begin(clrun, clrun_state, clrun_slots, clrun_cells) {};\n",
                                  copy_.sees_groups ? "" : "if (!", copy_.sees_groups ? "" : ") return"));
    closing += "clrun_end(clrun);";
  } else if (result.kind != Type::Kind::nothing) {
    top_ +=
        tree::declaration_of(result, "clrun_result") + (result.is_number() || result.is_pointer() ? " = 0;\n" : ";\n");
    if (result.is_number() || result.is_pointer()) {
      // A function that ends without a return gives no value.
      const std::string unset = fmt::format("{:#x}", site(node) << 16 | all_lanes(result.lanes()));
      top_ += fmt::format("{} clrun_result_shadow = {};\n", shadow_type_for(result), result.is_number() ? unset : "0");
      closing += fmt::format("clrun->{} = clrun_result_shadow;", result.is_number() ? "shadow" : "origin");
    }
    closing += "return clrun_result;";
  }
  std::string text = statement(*body);
  text.insert(text.size() - 1, "\n" + closing + "\n");
  // A pragma may have to come first in a block.
  text.insert((body->parts.empty() ? body->to - 1 : (*body)[0].from) - body->from, "\n" + top_ + opening);
  return head + " " + text;
}

}  // namespace clrun::checked
