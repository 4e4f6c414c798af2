#include "worker/build/device_types.hpp"

#include <algorithm>
#include <span>

namespace clrun {
namespace {

constexpr std::array<const char*, 5> flat_images{"image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t",
                                                 "image2d_array_t"};

/// What the compiler says of a value.
struct ValueFacts {
  /// The values of __builtin_classify_type. An array counts as a pointer.
  enum Class : uint8_t { integer = 1, boolean = 4, pointer = 5, real = 8, structure = 12, union_type = 13 };
  static constexpr size_t values = 3;

  static Question about(const std::string& value) {
    return {fmt::format("sizeof({})", value), fmt::format("CLRUN_NUMBER({})", value),
            fmt::format("CLRUN_CLASS({})", value)};
  }

  explicit ValueFacts(std::span<const uint64_t> answer)
      : size(answer[0]), number(number_type_of(answer[1])), kind(answer[2]) {
    // An enum, a bool, an atomic, or a half on a device that only stores them.
    const std::optional<Scalar> scalar = scalar_of(kind == real ? 'f' : kind == boolean ? 'u' : 'i', size);
    if (!number && scalar && (kind == real || (kind >= integer && kind <= boolean))) number = Type(*scalar);
  }

  [[nodiscard]] bool is_unnamed_vector() const {
    return !number && kind != pointer && kind != structure && kind != union_type;
  }

  size_t size;
  std::optional<Type> number;
  uint64_t kind;
};

std::string value_of(const std::string& type) { return fmt::format("CLRUN_VALUE({})", type); }

std::optional<ValueFacts> facts_of(UserProgram& program, const std::string& value) {
  const Answer& answer = program.answer(ValueFacts::about(value));
  if (answer.values.empty()) return std::nullopt;
  ValueFacts facts(answer.values);
  if (!facts.is_unnamed_vector()) return facts;
  // NVIDIA has vectors of half, and no macro to say so.
  const std::vector<uint64_t>& told = program.answer(ValueFacts::about(value + ".s0")).values;
  if (const auto scalar = told.empty() ? std::nullopt : ValueFacts(told).number)
    facts.number = Type::vector(scalar->scalar(), facts.size / scalar->size());
  return facts;
}

Question is_sampler(const std::string& type) { return {fmt::format("CLRUN_SAME({}, sampler_t)", type)}; }

Question which_image(const std::string& type) {
  Question question;
  for (const char* image : flat_images) question.push_back(fmt::format("CLRUN_IMAGE({}, {})", type, image));
  return question;
}

struct Member {
  std::string path;
  Type type;
  size_t offset;
};

/// Every field at any depth. The first element of an array stands for the others.
void add_members(const Type& type, const std::string& path, size_t offset, std::vector<Member>& members) {
  if (!path.empty()) members.push_back({path, type, offset});
  if (type.kind() == Type::Kind::array) add_members(type.element(), path + "[0]", offset, members);
  for (const Field& field : type.fields())
    add_members(field.type, path + "." + field.name, offset + field.offset, members);
}

std::vector<Member> members_of(const Type& type) {
  std::vector<Member> members;
  add_members(type, "", 0, members);
  return members;
}

/// The offset and the facts of each member, then the size of the whole.
Question layout_question(const std::string& name, const Type& type) {
  Question question;
  for (const Member& member : members_of(type)) {
    question.push_back(fmt::format("__builtin_offsetof({}, {})", name, member.path.substr(1)));
    append(question, ValueFacts::about(value_of(name) + member.path));
  }
  question.push_back(fmt::format("sizeof({})", name));
  return question;
}

struct Extent {
  size_t offset;
  size_t size;
};

/// A gap that is wider than any padding holds a field which the job has left out.
bool is_only_packed(const Type& type, const std::string& path, const std::map<std::string, Extent>& extents,
                    std::map<std::string, Packing>& packings) {
  const Extent whole = extents.at(path);
  if (type.is_numeric()) return whole.size == type.size();
  if (type.kind() == Type::Kind::array)
    return whole.size == type.length() * extents.at(path + "[0]").size &&
           is_only_packed(type.element(), path + "[0]", extents, packings);
  Packing packing{{}, whole.size};
  size_t end = whole.offset;
  for (const Field& field : type.fields()) {
    const Extent own = extents.at(path + "." + field.name);
    if (own.offset < end || own.offset - end >= field.type.alignment() ||
        !is_only_packed(field.type, path + "." + field.name, extents, packings))
      return false;
    packing.offsets.push_back(own.offset - whole.offset);
    end = own.offset + own.size;
  }
  packings[type.name()] = packing;
  return whole.offset + whole.size - end < type.alignment();
}

/// Whether a field of the job that is as large as the kernel's holds the same kind of numbers.
bool holds_like(const Type& type, const ValueFacts& field) {
  if (field.number) return is_passed_as(type.scalar(), field.number->scalar());
  return field.is_unnamed_vector() ? type.length() > 1
                                   : field.kind == ValueFacts::pointer && type.name().ends_with("long");
}

bool is_own_type(const std::string& name) { return !Type::in_opencl_c(name) && name != "void" && name != "sampler_t"; }

/// The driver gives an image the global space, and its typedef's name.
bool is_renamed_image(const Parameter& parameter) {
  return parameter.space == "global" && !parameter.is_pointer() && !parameter.is_image();
}

}  // namespace

std::vector<Question> expected_questions(const Source& source, const Named<StructSpec>& structs) {
  std::vector<Question> questions;
  for (const TypeName& type : source.parameter_types) {
    const bool is_data = type.kind == TypeName::Kind::data;
    questions.insert(questions.end(), {is_sampler(type.name),
                                       is_data ? ValueFacts::about(value_of(type.name)) : which_image(type.name)});
    if (const StructSpec* same = is_data ? structs.find(words_of(type.name).back()) : nullptr)
      questions.push_back(layout_question(type.name, same->type));
  }
  return questions;
}

std::vector<Question> questions_for(const Signature& kernel, const std::vector<std::optional<Type>>& given) {
  std::vector<Question> questions;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const std::string name = parameter.base_type();
    if (parameter.is_image() || !is_own_type(name)) continue;
    if (is_renamed_image(parameter)) questions.push_back(which_image(name));
    if (parameter.space == "private") questions.push_back(is_sampler(name));
    if (!given[i] || is_renamed_image(parameter)) continue;
    questions.push_back(ValueFacts::about(value_of(name)));
    if (!given[i]->is_numeric()) questions.push_back(layout_question(name, *given[i]));
  }
  return questions;
}

Signature resolved_signature(UserProgram& program, Signature kernel) {
  for (Parameter& parameter : kernel.parameters) {
    const std::string name = parameter.base_type();
    if (parameter.is_image() || !is_own_type(name)) continue;
    if (parameter.space == "private" && program.answer(is_sampler(name)).values == std::vector<uint64_t>{1})
      parameter.type = "sampler_t";
    if (!is_renamed_image(parameter)) continue;
    const std::vector<uint64_t>& told = program.answer(which_image(name)).values;
    const auto which = static_cast<size_t>(std::ranges::find(told, 1) - told.begin());
    // Not every device lets a 3-D image be written, so that type cannot be asked for.
    parameter.type = which < told.size() ? flat_images.at(which) : "image3d_t";
  }
  return kernel;
}

std::optional<Type> numeric_type(UserProgram& program, const std::string& name) {
  if (!is_own_type(name)) return Type::in_opencl_c(name);
  const std::optional<ValueFacts> facts = facts_of(program, value_of(name));
  return facts ? facts->number : std::nullopt;
}

std::optional<Type> innermost_type(UserProgram& program, const std::string& name) {
  if (!is_own_type(name)) return Type::in_opencl_c(name);
  for (std::string value = value_of(name);; value += "[0]") {
    const std::optional<ValueFacts> facts = facts_of(program, value);
    if (!facts || facts->kind != ValueFacts::pointer) return facts ? facts->number : std::nullopt;
  }
}

size_t size_of_type(UserProgram& program, const std::string& name) {
  if (!is_own_type(name)) return Type::in_opencl_c(name).value_or(Type(Scalar::u8)).size();
  const std::optional<ValueFacts> facts = facts_of(program, value_of(name));
  if (!facts) refuse("the size of {} is not known; say it with \"type\"", name);
  return facts->size;
}

void add_packings(UserProgram& program, const std::string& name, const Type& type,
                  std::map<std::string, Packing>& packings) {
  const std::vector<uint64_t>& told = program.answer(layout_question(name, type)).values;
  if (told.empty()) return;
  std::map<std::string, Extent> extents{{"", {0, told.back()}}};
  bool differs = told.back() != type.size();
  size_t at = 0;
  for (const Member& member : members_of(type)) {
    extents[member.path] = {told[at], told[at + 1]};
    differs |= told[at] != member.offset;
    at += 1 + ValueFacts::values;
  }
  std::map<std::string, Packing> found;
  if (differs && is_only_packed(type, "", extents, found)) packings.merge(found);
}

void require_same_struct(UserProgram& program, const std::string& name, const Type& type) {
  const Answer& answer = program.answer(layout_question(name, type));
  if (answer.values.empty())
    refuse("the kernel's {} does not have the fields of the job's {}: {}", name, type.name(), answer.complaint);
  std::span<const uint64_t> rest = answer.values;
  for (const Member& member : members_of(type)) {
    const std::string field = type.name() + member.path;
    const ValueFacts facts(rest.subspan(1));
    if (rest[0] != member.offset)
      refuse("{} is at byte {} in the job but at byte {} in the kernel; list the same fields in the same order", field,
             member.offset, rest[0]);
    if (facts.size != member.type.size())
      refuse("{} takes {} in the job, as {}, but {} in the kernel", field, counted(member.type.size(), "byte"),
             member.type.name(), facts.size);
    // A record of NumPy's cannot say whether four floats are a vector or an array.
    const bool is_array =
        member.type.kind() == Type::Kind::vector && member.type.length() != 3 && facts.kind == ValueFacts::pointer;
    const std::optional<ValueFacts> item =
        is_array ? facts_of(program, value_of(name) + member.path + "[0]") : std::nullopt;
    if (member.type.is_numeric() && !holds_like(member.type, item.value_or(facts)))
      refuse("{} is {} in the job, but {} in the kernel", field, member.type.name(),
             facts.number ? facts.number->name() : "of another type");
    rest = rest.subspan(1 + ValueFacts::values);
  }
  if (rest[0] != type.size())
    refuse("{} takes {} in the job but {} in the kernel; is a field missing?", type.name(),
           counted(type.size(), "byte"), rest[0]);
}

}  // namespace clrun
