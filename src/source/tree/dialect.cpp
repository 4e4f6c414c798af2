#include "source/tree/dialect.hpp"

#include <algorithm>
#include <set>

#include "job/compiler_options.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {
namespace {

bool is_reserved(const std::string& name) {
  const auto starts = [&](const std::string& start) { return name.starts_with(start); };
  return std::ranges::any_of(words_of("__ cl_ cles_ CL_ CLK_ FP_ M_ FLT_ DBL_ HALF_ HUGE_ NAN NULL INFINITY MAXFLOAT"),
                             starts) ||
         name.ends_with("_MAX") || name.ends_with("_MIN");
}

}  // namespace

Strings macros_left_to_driver(const Source& source, const Strings& options) {
  std::vector<CTokens> directives = tokenize_c(definitions_among(options) + source.text).directives;
  for (const Source::File& file : source.files)
    std::ranges::move(tokenize_c(file.text).directives, std::back_inserter(directives));
  std::multimap<std::string, const CTokens*> definitions;
  std::vector<const CTokens*> due;
  for (const CTokens& directive : directives) {
    if (directive.size() > 1 && directive[0] == "define") definitions.emplace(directive[1].text, &directive);
    if (!directive.empty() && contains({"if", "ifdef", "ifndef", "elif"}, directive[0].text)) due.push_back(&directive);
  }
  std::set<std::string> met{"defined", "__LINE__", "__FILE__", "__COUNTER__", "__VA_ARGS__"};
  std::set<std::string> names;
  for (size_t next = 0; next < due.size(); ++next) {
    for (const CToken& token : std::span(*due[next]).subspan(1)) {
      const std::string& name = token.text;
      if (!is_identifier(name) || name.starts_with("__has_") || name.starts_with("__STDC") || !met.insert(name).second)
        continue;
      if (!definitions.contains(name) || is_reserved(name)) names.insert(name);
      for (auto [each, end] = definitions.equal_range(name); each != end; ++each) due.push_back(each->second);
    }
  }
  for (const Source& unit : source.linked)
    std::ranges::copy(macros_left_to_driver(unit, compiler_words_in(unit.options_to_link)),
                      std::inserter(names, names.end()));
  return {names.begin(), names.end()};
}

Dialect promised_dialect(const DeviceInfo& device, const Source& source, const Strings& options) {
  const int language = std::max(language_version_in(options), 120);
  std::map<std::string, std::string> all{{"__OPENCL_C_VERSION__", std::to_string(language)},
                                         {"__ENDIAN_LITTLE__", "1"}};
  for (const std::string& extension : device.extensions) all[extension] = "1";
  for (const std::string& feature : language >= 300 ? device.features : Strings()) all[feature] = "1";
  for (const std::string& version : words_of("1_0 1_1 1_2 2_0 3_0"))
    all["CL_VERSION_" + version] = fmt::format("{}{}0", version[0], version[2]);
  if (const size_t point = device.version.find('.'); point != std::string::npos)
    all["__OPENCL_VERSION__"] = fmt::format("{}{}0", device.version[point - 1], device.version[point + 1]);
  if (device.images) all["__IMAGE_SUPPORT__"] = "1";
  if (contains(options, "-cl-fast-relaxed-math")) all["__FAST_RELAXED_MATH__"] = "1";
  const Strings asked = macros_left_to_driver(source, options);
  std::erase_if(all, [&](const auto& macro) { return !contains(asked, macro.first); });
  return {device, options, all};
}

}  // namespace clrun
