#include "cli/init/libclang.hpp"

#include <algorithm>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "platform/library.hpp"

namespace clrun::libclang {
namespace {

/// Empty if there is none.
std::string find_library() {
  constexpr int newest = 30;
  constexpr int oldest = 11;
  Strings names;
  for (int version = newest; version >= oldest; --version)
    append(names, {fmt::format("libclang-{}.so.1", version), fmt::format("libclang.so.{}", version)});
  names.emplace_back("libclang.so");
  if (std::string chosen = environment("CLRUN_LIBCLANG"); !chosen.empty()) names = {chosen};
  const auto found = std::ranges::find_if(
      names, [](const std::string& name) { return load_function(name.c_str(), "clang_Type_getValueType") != nullptr; });
  return found == names.end() ? "" : *found;
}

const std::string& library() {
  static const std::string name = find_library();
  return name;
}

template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* function = load_function(library().c_str(), fmt::format("clang_{}", name).c_str());
  invariant(function != nullptr, "libclang has every function that is older than the one it was chosen by");
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

struct LibraryString {
  const void* data;
  unsigned flags;
};

std::string text_of(LibraryString string) {
  std::string text = call<const char*>("getCString", string);
  call<void>("disposeString", string);
  return text;
}

CType resolved(CType type) { return call<CType>("getCanonicalType", type); }

size_t size_or_0(long long size) { return static_cast<size_t>(std::max(size, 0LL)); }

/// Returns what both of the library's visitors take for "go on".
int collect(Cursor cursor, void* cursors) {
  static_cast<std::vector<Cursor>*>(cursors)->push_back(cursor);
  return 1;
}

}  // namespace

std::string CType::spelling() const { return text_of(call<LibraryString>("getTypeSpelling", *this)); }
CType CType::pointee() const { return resolved(call<CType>("getPointeeType", *this)); }
CType CType::element() const {
  return resolved(call<CType>(kind == atomic ? "Type_getValueType" : "getElementType", *this));
}
size_t CType::length() const { return size_or_0(call<long long>("getNumElements", *this)); }
size_t CType::size() const { return size_or_0(call<long long>("Type_getSizeOf", *this)); }

std::vector<Cursor> CType::fields() const {
  std::vector<Cursor> fields;
  call<unsigned>("Type_visitFields", *this, &collect, static_cast<void*>(&fields));
  return fields;
}

std::string Cursor::name() const { return text_of(call<LibraryString>("getCursorSpelling", *this)); }
CType Cursor::type() const { return resolved(call<CType>("getCursorType", *this)); }
bool Cursor::is_definition() const { return call<unsigned>("isCursorDefinition", *this) != 0; }
size_t Cursor::offset() const { return size_or_0(call<long long>("Cursor_getOffsetOfField", *this)) / 8; }

std::vector<Cursor> Cursor::children() const {
  std::vector<Cursor> children;
  call<unsigned>(
      "visitChildren", *this, +[](Cursor child, Cursor /*parent*/, void* all) { return collect(child, all); },
      static_cast<void*>(&children));
  return children;
}

std::vector<Cursor> Cursor::parameters() const {
  std::vector<Cursor> parameters;
  for (int i = 0; i < call<int>("Cursor_getNumArguments", *this); ++i)
    parameters.push_back(call<Cursor>("Cursor_getArgument", *this, static_cast<unsigned>(i)));
  return parameters;
}

std::optional<Unit> parse(const std::string& text, const Strings& options) {
  if (library().empty()) return std::nullopt;
  struct UnsavedFile {
    const char* name;
    const char* text;
    unsigned long size;
  } file{"clrun-init.cl", text.data(), text.size()};
  constexpr unsigned keeps_going = 0x200;
  std::vector<const char*> words;
  for (const std::string& option : options) words.push_back(option.c_str());

  const std::shared_ptr<void> index(call<void*>("createIndex", 0, 0),
                                    [](void* own) { call<void>("disposeIndex", own); });
  void* const unit = call<void*>("parseTranslationUnit", index.get(), file.name, words.data(),
                                 static_cast<int>(words.size()), &file, 1U, keeps_going);
  if (unit == nullptr) return std::nullopt;
  return Unit{index,
              {unit, [](void* own) { call<void>("disposeTranslationUnit", own); }},
              call<Cursor>("getTranslationUnitCursor", unit)};
}

}  // namespace clrun::libclang
