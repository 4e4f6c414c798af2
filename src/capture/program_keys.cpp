#include "capture/program_keys.hpp"

#include <algorithm>

#include "capture/job_values.hpp"
#include "core/protocol/device_info.hpp"
#include "source/text/c_tokens.hpp"
#include "source/text/defines.hpp"
#include "source/text/spirv.hpp"

namespace clrun {
namespace {

/// Whether a job takes a macro's value as it is written. It evaluates some, and 1+2 must not become 3.
bool stays_as_written(const std::string& name, const std::string& value) {
  try {
    const std::string text = json_line({{"code", ""}, {"defines", {{name, value}}}});
    const Job job = parse_job({std::make_shared<const TextFile>("", text), {}, {}});
    return define_lines(job, job.program, {}) == fmt::format("#define {} {}\n", name, value);
  } catch (const Error&) {
    return false;
  }
}

/// The driver's own header comes after the options, and wins over them.
bool may_be_built_in(std::string_view name) {
  const auto starts = [&](const std::string& start) { return name.starts_with(start); };
  return std::ranges::any_of(words_of("__ cl_ CL_ CLK_ M_ FLT_ DBL_ HALF_ HUGE_ NAN NULL INFINITY MAXFLOAT"), starts) ||
         name.ends_with("_MAX") || name.ends_with("_MIN");
}

/// What quotes mean in options is the driver's business, and what is set twice depends on the order. Both stay options.
void add_options(const Strings& words, JsonValue& members) {
  const auto macro_in = [](const std::string& word) { return word.substr(2, word.find_first_of("=(") - 2); };

  Strings options;
  for (const std::string& word : words) {
    const size_t equals = std::min(word.find('='), word.size());
    const std::string name = word.starts_with("-D") ? word.substr(2, equals - 2) : "";
    const std::string value = equals < word.size() ? word.substr(equals + 1) : "1";
    const auto contradicts = [&](const std::string& other) {
      return other == "-U" || ((other.starts_with("-D") || other.starts_with("-U")) && other != word &&
                               macro_in(other) == macro_in(word));
    };
    if (name.empty() || may_be_built_in(name) || word.find_first_of("\"'\\") != std::string::npos ||
        std::ranges::any_of(words, contradicts) || !stays_as_written(name, value)) {
      options.push_back(word);
    } else {
      members["defines"][name] = value;
    }
  }
  if (!options.empty()) members["options"] = join(options, " ");
}

JsonValue store_source(const KeptSource& source, const std::string& name, CaptureFolder& folder) {
  std::string own = source.headers.empty() ? ".cl" : "/main.cl";
  std::vector<CaptureFolder::File> files;
  for (const spool::NamedText& header : source.headers) files.push_back({"/" + header.name, "", header.text});
  while (std::ranges::count(files, own, &CaptureFolder::File::ending) > 0) own.insert(1, "_");
  files.insert(files.begin(), {own, "", source.text});
  const std::string stored = folder.store("kernels/" + name, files);

  JsonValue members{{"source", stored + own}};
  Strings folders;
  for (const std::string& each : source.folders) folders.push_back(each == "." ? stored : path_in(stored, each));
  if (!folders.empty()) members["include"] = one_or_list(folders);
  add_options(source.words, members);
  return members;
}

bool defines_function(const KeptSource& source, const std::string& name) {
  const auto does = [&](const std::string& text) {
    const CTokens code = tokenize_c(text).code;
    for (size_t at = 0; at + 1 < code.size(); ++at) {
      const size_t body = code[at] == name && code[at + 1] == "(" ? closing_bracket(code, at + 1) + 1 : code.size();
      if (body < code.size() && code[body] == "{") return true;
    }
    return false;
  };
  return does(source.text) || std::ranges::any_of(source.headers, does, &spool::NamedText::text);
}

/// The one with the kernel is the job's own, since only that can be asked about its types.
JsonValue store_sources(const std::vector<KeptSource>& sources, const std::string& kernel, CaptureFolder& folder) {
  auto own = std::ranges::find_if(
      sources, [&](const KeptSource& source) { return sources.size() == 1 || defines_function(source, kernel); });
  if (own == sources.end()) own = sources.begin();
  JsonValue members = store_source(*own, file_name_for(kernel), folder);

  for (const KeptSource& source : sources) {
    if (&source != &*own) members["link"].push_back(store_source(source, file_name_for(kernel) + "_part", folder));
  }

  return members;
}

JsonValue constants_of(const KeptProgram& program) {
  JsonValue constants;
  for (const spool::NamedText& constant : program.constants) {
    const Layout layout(
        Type(spirv_constant_type(program.sources[0].text, static_cast<uint32_t>(std::stoul(constant.name)))), {1});
    std::string bytes = constant.text;
    bytes.resize(layout.bytes());
    constants[constant.name] = json_value(layout.type(), bytes);
  }
  return constants;
}

}  // namespace

JsonValue store_program(const KeptProgram& program, const spool::Launch& launch, CaptureFolder& folder) {
  if (program.form == KeptProgram::Form::sources) return store_sources(program.sources, launch.kernel, folder);
  const KeptSource& module = program.sources.at(0);
  const bool is_spirv = program.form == KeptProgram::Form::spirv;
  const std::string ending = is_spirv ? ".spv" : ".bin";
  const std::string stored = folder.store("kernels/" + file_name_for(launch.kernel), {{ending, "", module.text}});
  JsonValue members{{"source", stored + ending}};
  if (!is_spirv) members["built_for"] = driver_text(launch.device, launch.driver);
  if (!program.constants.empty()) members["constants"] = constants_of(program);
  add_options(module.words, members);
  return members;
}

std::string file_name_for(std::string kernel) {
  constexpr size_t longest = 100;
  std::ranges::replace_if(kernel, std::not_fn(is_name_character), '_');
  return kernel.substr(0, longest);
}

}  // namespace clrun
