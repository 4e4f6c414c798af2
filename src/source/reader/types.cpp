#include "source/reader/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace clrun::tree {
namespace {

Space space_of(CXType type) {
  // In the order of Clang's LangAS.
  static constexpr std::array spaces{Space::own,      Space::global, Space::local,
                                     Space::constant, Space::own,    Space::generic};
  const unsigned number = clang_getAddressSpace(type);
  return number < spaces.size() ? spaces[number] : Space::global;
}

std::string unqualified_name_of(CXType type) {
  Strings words = words_of(text_of(clang_getTypeSpelling(type)));
  std::erase_if(words, [](const std::string& word) {
    return contains({"const", "volatile", "__private", "__global", "__local", "__constant", "__generic"}, word);
  });
  if (words.size() == 2 && words[0] == "unsigned") return "u" + words[1];
  return std::ranges::all_of(words, is_identifier) ? join(words, " ") : "";
}

}  // namespace

std::string text_of(CXString string) {
  const char* characters = clang_getCString(string);
  std::string text = characters != nullptr ? characters : "";
  clang_disposeString(string);
  return text;
}

size_t TypeTable::index_of(CXType written) {
  if (written.kind == CXType_Invalid) return 0;
  const auto [entry, is_new] = known_.try_emplace(written.data[0], types_.size());
  if (!is_new) return entry->second;
  const size_t index = entry->second;
  Type& type = types_.emplace_back();
  const CXType canonical = clang_getCanonicalType(written);
  // libclang crashes on the size of a compiler's own function.
  if (canonical.kind == CXType_Unexposed) return index;
  type.size = static_cast<uint64_t>(std::max(clang_Type_getSizeOf(canonical), 0LL));
  // A typedef may lower it.
  type.alignment = static_cast<uint64_t>(std::max(clang_Type_getAlignOf(written), 1LL));
  type.space = space_of(canonical);
  type.is_const = clang_isConstQualifiedType(canonical) != 0;
  type.is_volatile = clang_isVolatileQualifiedType(canonical) != 0;
  describe(canonical, type);
  return index;
}

void TypeTable::describe(CXType canonical, Type& type) {
  const auto take_kind_from = [&](CXType plain) {
    const Type& other = types_[index_of(plain)];
    std::tie(type.kind, type.name, type.is_signed) = std::tie(other.kind, other.name, other.is_signed);
  };
  switch (canonical.kind) {
    case CXType_Pointer:
      type.kind = Type::Kind::pointer;
      type.element_index = index_of(clang_getPointeeType(canonical));
      return;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
      type.kind = Type::Kind::array;
      type.length = static_cast<uint64_t>(std::max(clang_getNumElements(canonical), 0LL));
      type.element_index = element_of(type, index_of(clang_getArrayElementType(canonical)));
      return;
    case CXType_ExtVector:
      type.kind = Type::Kind::vector;
      type.length = static_cast<uint64_t>(clang_getNumElements(canonical));
      type.element_index = index_of(clang_getElementType(canonical));
      type.name = fmt::format("{}{}", types_[type.element_index].name, type.length);
      return;
    case CXType_Enum: return take_kind_from(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(canonical)));
    case CXType_Atomic:
      take_kind_from(clang_Type_getValueType(canonical));
      type.name.insert(0, "atomic_");
      return;
    case CXType_Record: type.kind = Type::Kind::record; break;
    case CXType_Void: type.kind = Type::Kind::nothing; break;
    case CXType_OCLSampler: type.kind = Type::Kind::sampler; break;
    case CXType_Half:
    case CXType_Float:
    case CXType_Double: type.kind = Type::Kind::real; break;
    default:
      if (canonical.kind >= CXType_Bool && canonical.kind <= CXType_Long) type.kind = Type::Kind::integer;
      type.is_signed = type.kind == Type::Kind::integer && canonical.kind >= CXType_Char_S;
  }
  type.name = unqualified_name_of(canonical);
  if (type.kind != Type::Kind::record) return;
  type.is_union = clang_getTypeDeclaration(canonical).kind == CXCursor_UnionDecl;
  std::vector<CXCursor> fields;
  const auto collect = [](CXCursor field, void* all) {
    static_cast<std::vector<CXCursor>*>(all)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(canonical, collect, &fields);
  for (const CXCursor& field : fields) {
    const size_t own = index_of(clang_getCursorType(field));
    type.fields.push_back({text_of(clang_getCursorSpelling(field)),
                           static_cast<uint64_t>(clang_Cursor_getOffsetOfField(field)) / 8, own});
  }
}

size_t TypeTable::element_of(const Type& array, size_t plain_element) {
  Type element = types_[plain_element];
  element.space = array.space;
  element.is_const |= array.is_const;
  element.is_volatile |= array.is_volatile;
  if (element.is_array()) element.element_index = element_of(element, element.element_index);
  types_.push_back(std::move(element));
  return types_.size() - 1;
}

size_t TypeTable::decayed(size_t array) {
  Type& pointer = types_.emplace_back();
  pointer.kind = Type::Kind::pointer;
  pointer.size = pointer.alignment = sizeof(void*);
  pointer.element_index = types_[array].element_index;
  return types_.size() - 1;
}

}  // namespace clrun::tree
