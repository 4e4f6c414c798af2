#include "worker/reference/c_caller.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/platform/process.hpp"

namespace clrun {
namespace {

/// It includes no header, since any of the user's names could clash with one. One program serves all sizes and values.
constexpr std::string_view caller_text = R"(#undef main
#ifdef __cplusplus
template <class Held> struct clrun_any {{
  void* at;
  template <class T> operator T*() const {{
    static_assert(Held::template suits<T>(), "the function takes a pointer to other numbers than the buffer holds");
    return (T*)at;
  }}
}};
template <class T> struct clrun_kind {{ enum {{ value = 0 }}; }};
template <class T> struct clrun_kind<const T> : clrun_kind<T> {{}};
#define CLRUN_KIND(T, k) template <> struct clrun_kind<T> {{ enum {{ value = k }}; }};
#define CLRUN_KINDS(T) CLRUN_KIND(T, sizeof(T)) CLRUN_KIND(unsigned T, sizeof(T))
CLRUN_KIND(float, -4) CLRUN_KIND(double, -8) CLRUN_KINDS(short) CLRUN_KINDS(int) CLRUN_KINDS(long) CLRUN_KINDS(long long)
template <class Held> struct clrun_held {{
  template <class T> static constexpr bool suits() {{
    return clrun_kind<T>::value == 0 || clrun_kind<Held>::value == 0 || +clrun_kind<T>::value == +clrun_kind<Held>::value;
  }}
}};
#define ANY(T, n) clrun_any<clrun_held<T>>{{AT(n)}}
#else
#pragma GCC diagnostic warning "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#endif
#define AT(n) (clrun_shared + ((long*)clrun_shared)[n])
{0}
int main(void) {{
  char* clrun_shared = clrun_attach();
#line 1 "the call"
  {1}({2});
  *(long*)clrun_shared = -1;
  return 0;
}}
)";

std::string spelling_of(const CArgument& argument, size_t index, bool is_second_way, bool is_cpp) {
  using Form = CArgument::Form;
  // It may have come from a host.
  invariant(std::ranges::all_of(words_of(argument.prefix + argument.type), is_identifier), "a type has only names");
  if (argument.form == Form::null) return "0";
  if (argument.form != Form::pointer)
    return fmt::format("*({}{}*)AT({})", is_second_way ? argument.prefix : "", argument.type, index);
  // Only the plain pointer lets C++ choose among templates and overloads.
  return is_second_way && is_cpp ? fmt::format("ANY({}, {})", argument.type, index)
                                 : fmt::format("({}*)AT({})", argument.type, index);
}

}  // namespace

Strings callers_of(const std::string& function, const std::vector<CArgument>& arguments, bool is_cpp) {
  Strings callers;
  for (const bool is_second_way : {false, true}) {
    Strings spelt;
    for (const CArgument& each : arguments) spelt.push_back(spelling_of(each, spelt.size(), is_second_way, is_cpp));
    add_once(callers, fmt::format(caller_text, attaching_code(), function, join(spelt)));
  }
  return callers;
}

}  // namespace clrun
