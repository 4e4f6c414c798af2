#include "run/program/device_types.hpp"

#include <algorithm>
#include <cstring>

namespace clrun {
namespace {

/// A statement that copies the first bytes of `value`, at most 8, to one slot of the output.
std::string first_bytes(std::string_view value, size_t slot) {
  return fmt::format(
      "for (uint clrun_i = 0; clrun_i < 8 && clrun_i < sizeof({0}); ++clrun_i) ((__global uchar*)(clrun_out + "
      "{1}))[clrun_i] = ((__private uchar*)&{0})[clrun_i];\n",
      value, slot);
}

/// Whether `bits` are how a value of `type` starts if every lane is 1. That tells floats from integers, and their
/// sizes.
bool starts_as_one(const Type& type, uint64_t bits) {
  const Array one(Layout(type, {1}));
  for (size_t lane = 0; lane < type.length(); ++lane) one.write(lane, is_float(type.scalar()) ? cell_of(1) : 1);
  return std::memcmp(one.data(), &bits, std::min(sizeof bits, type.length() * info(type.scalar()).size)) == 0;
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

}  // namespace

std::optional<Type> numeric_type(UserProgram& program, const std::string& name) {
  if (std::optional<Type> type = Type::named(name)) return type;
  // Half of -1 is 0 only in a signed integer.
  const auto found =
      program.probe(fmt::format("{0} clrun_one = ({0})(1), clrun_half = ({0})(-1) / ({0})(2);\nclrun_out[0] = "
                                "sizeof({0});\nclrun_out[1] = vec_step({0});\n{1}{2}",
                                name, first_bytes("clrun_one", 2), first_bytes("clrun_half", 3)),
                    4);
  if (!found) return std::nullopt;
  const std::vector<uint64_t>& facts = *found;
  for (const ScalarInfo& scalar : scalars) {
    if (scalar.size * facts[1] != facts[0] || !starts_as_one(Type(scalar.scalar), facts[2])) continue;
    if (scalar.kind == 'f' || (scalar.kind == 'i') == (wrap(static_cast<Cell>(facts[3]), scalar.scalar) == 0))
      return Type::vector(scalar.scalar, facts[1]);
  }
  return std::nullopt;
}

std::optional<Type> innermost_type(UserProgram& program, const std::string& name) {
  if (std::optional<Type> type = numeric_type(program, name)) return type;
  const std::string element = fmt::format("__typeof__((({}){{0}})[0])", name);
  return program.probe(fmt::format("clrun_out[0] = sizeof({});\n", element), 1) ? innermost_type(program, element)
                                                                                : std::nullopt;
}

size_t size_of_type(UserProgram& program, const std::string& name) {
  if (const std::optional<Type> type = Type::named(name)) return type->size();
  if (name == "void") return 1;
  const auto size = program.probe(fmt::format("clrun_out[0] = sizeof({});\n", name), 1);
  if (!size) refuse("the size of {} is not known; say it with \"type\"", name);
  return size->front();
}

void require_same_struct(UserProgram& program, const std::string& name, const Type& type) {
  std::vector<Member> members;
  add_members(type, "", 0, members);
  std::string statements = fmt::format("{} clrun_value;\nclrun_out[0] = sizeof(clrun_value);\n", name);
  for (size_t i = 0; i < members.size(); ++i) {
    const std::string member = "clrun_value" + members[i].path;
    statements += fmt::format(
        "clrun_out[{1}] = (__private uchar*)&{0} - (__private uchar*)&clrun_value;\nclrun_out[{2}] = sizeof({0});\n",
        member, 3 * i + 1, 3 * i + 2);
    if (members[i].type.is_numeric()) statements += fmt::format("{} = 1;\n{}", member, first_bytes(member, 3 * i + 3));
  }
  std::string log;
  const auto found = program.probe(statements, 3 * members.size() + 1, &log);
  if (!found) {
    const std::string_view complaint =
        split(std::string_view(log).substr(std::min(log.find("error"), log.size())), '\n')[0];
    refuse("the kernel's {} does not have the fields of the job's {}: {}", name, type.name(),
           trim(complaint.substr(std::min(complaint.rfind(": ") + 1, complaint.size()))));
  }
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    const std::string field = type.name() + member.path;
    const uint64_t offset = (*found)[3 * i + 1];
    const uint64_t size = (*found)[3 * i + 2];
    if (offset != member.offset)
      refuse("{} is at byte {} in the job but at byte {} in the kernel; list the same fields in the same order", field,
             member.offset, offset);
    if (size != member.type.size())
      refuse("{} takes {} in the job, as {}, but {} in the kernel", field, counted(member.type.size(), "byte"),
             member.type.name(), size);
    if (member.type.is_numeric() && !starts_as_one(member.type, (*found)[3 * i + 3]))
      refuse("{} is {} in the job, but of another type in the kernel", field, member.type.name());
  }
  if (found->front() != type.size())
    refuse("{} takes {} in the job but {} in the kernel; is a field missing?", type.name(),
           counted(type.size(), "byte"), found->front());
}

}  // namespace clrun
