#include "source/clang/libclang.hpp"

#include <algorithm>
#include <map>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/platform/library.hpp"

namespace clrun::libclang {
namespace {

/// Empty if there is none.
std::string find_library() {
  constexpr int newest = 30;
  constexpr int oldest = 12;
  Strings names;
  for (int version = newest; version >= oldest; --version)
    append(names, {fmt::format("libclang-{}.so.1", version), fmt::format("libclang.so.{}", version)});
  names.emplace_back("libclang.so");
  if (std::string chosen = environment("CLRUN_LIBCLANG"); !chosen.empty()) names = {chosen};
  const auto found = std::ranges::find_if(names, [](const std::string& name) {
    return load_function(name.c_str(), "clang_Cursor_getVarDeclInitializer") != nullptr;
  });
  return found == names.end() ? "" : *found;
}

const std::string& library() {
  static const std::string name = find_library();
  return name;
}

template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  static std::map<const char*, void*> functions;
  void*& function = functions[name];
  if (function == nullptr) function = load_function(library().c_str(), fmt::format("clang_{}", name).c_str());
  invariant(function != nullptr, "libclang has every function that is older than the one it was chosen by");
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

struct LibraryString {
  const void* data;
  unsigned flags;
};

std::string text_of(LibraryString string) {
  const char* characters = call<const char*>("getCString", string);
  std::string text = characters != nullptr ? characters : "";
  call<void>("disposeString", string);
  return text;
}

struct LibraryLocation {
  std::array<const void*, 2> data;
  unsigned offset;
};

struct LibraryRange {
  std::array<const void*, 2> data;
  unsigned start, end;
};

Position position_of(LibraryLocation location) {
  void* file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  call<void>("getFileLocation", location, &file, &line, &column, nullptr);
  return {text_of(call<LibraryString>("getFileName", file)), line, column};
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
Cursor Cursor::definition() const { return call<Cursor>("getCursorDefinition", *this); }
size_t Cursor::offset() const { return size_or_0(call<long long>("Cursor_getOffsetOfField", *this)) / 8; }

std::pair<Position, Position> Cursor::extent() const {
  const auto range = call<LibraryRange>("getCursorExtent", *this);
  return {position_of(call<LibraryLocation>("getRangeStart", range)),
          position_of(call<LibraryLocation>("getRangeEnd", range))};
}

std::optional<double> Cursor::value() const {
  constexpr int integer = 1;
  constexpr int real = 2;
  const std::shared_ptr<void> result(call<void*>("Cursor_Evaluate", *this),
                                     [](void* own) { call<void>("EvalResult_dispose", own); });
  const int sort = result ? call<int>("EvalResult_getKind", result.get()) : 0;
  if (sort == integer) return static_cast<double>(call<long long>("EvalResult_getAsLongLong", result.get()));
  return sort == real ? std::optional(call<double>("EvalResult_getAsDouble", result.get())) : std::nullopt;
}

std::optional<Cursor> Cursor::initialiser() const {
  const auto found = call<Cursor>("Cursor_getVarDeclInitializer", *this);
  return found.is_expression() ? std::optional(found) : std::nullopt;
}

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

std::vector<Complaint> Unit::errors() const {
  constexpr int error = 3;
  std::vector<Complaint> all;
  for (unsigned i = 0; i < call<unsigned>("getNumDiagnostics", unit.get()); ++i) {
    void* const own = call<void*>("getDiagnostic", unit.get(), i);
    if (call<int>("getDiagnosticSeverity", own) >= error) {
      all.push_back({position_of(call<LibraryLocation>("getDiagnosticLocation", own)),
                     text_of(call<LibraryString>("getDiagnosticSpelling", own))});
    }
    call<void>("disposeDiagnostic", own);
  }
  return all;
}

bool is_installed() { return !library().empty(); }

std::optional<Unit> parse(const std::string& text, const Strings& options) {
  if (!is_installed()) return std::nullopt;
  struct UnsavedFile {
    const char* name;
    const char* text;
    unsigned long size;
  } file{main_file, text.data(), text.size()};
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
