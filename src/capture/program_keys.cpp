#include "capture/program_keys.hpp"

#include <algorithm>
#include <filesystem>

#include "capture/job_values.hpp"
#include "core/protocol/device_info.hpp"
#include "job/read/reader.hpp"
#include "source/text/c_tokens.hpp"
#include "source/text/defines.hpp"
#include "source/text/definitions.hpp"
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

/// Where the files that are no repository's go.
struct Shelf {
  std::string start;   ///< Of the names of entries.
  std::string ending;  ///< Of a source.
};

/// A launch that comes first in one capture may not in the next, so it does not give the name.
std::string first_kernel_in(const KeptSource& source) {
  const CTokens code = tokenize_c(source.text).code;
  for (const Definition& definition : definitions_in(code)) {
    if (code[definition.first] == "kernel" || code[definition.first] == "__kernel")
      return file_name_for(definition.name);
  }
  return "program";
}

std::string seen_from(const std::string& home, const std::string& path) {
  return std::filesystem::path(path).lexically_relative(home).generic_string();
}

JsonValue store_source(const KeptSource& source, const OwnSource& own, const Shelf& shelf, const std::string& home,
                       CaptureStore& store) {
  const bool is_lone = own.other_headers.empty() && std::ranges::count(own.pieces, "", &Repository::Piece::file) == 1;
  std::vector<CaptureStore::File> files;
  for (const spool::NamedText& header : own.other_headers) files.push_back({"/" + header.name, "", header.text});
  Strings sources;
  for (const Repository::Piece& piece : own.pieces) {
    std::string& name = sources.emplace_back(is_lone ? shelf.ending : "/main" + shelf.ending);
    while (std::ranges::count(files, name, &CaptureStore::File::ending) > 0) name.insert(1, "_");
    if (piece.file.empty()) files.push_back({name, "", piece.text});
  }
  const std::string stored = files.empty() ? "" : store.add(shelf.start, files);
  for (size_t i = 0; i < sources.size(); ++i)
    sources[i] = own.pieces[i].file.empty() ? stored + sources[i] : seen_from(home, own.pieces[i].file);

  JsonValue members{{"source", one_or_list(sources)}};
  Strings folders;
  for (const std::string& each : own.folders) folders.push_back(seen_from(home, each));
  for (const std::string& each : own.other_headers.empty() ? Strings() : source.folders)
    folders.push_back(each == "." ? stored : path_in(stored, each));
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
JsonValue store_sources(const std::vector<KeptSource>& sources, const std::string& kernel,
                        const std::function<JsonValue(size_t)>& store_one) {
  const auto own = std::ranges::find_if(
      sources, [&](const KeptSource& source) { return sources.size() == 1 || defines_function(source, kernel); });
  const size_t first = own == sources.end() ? 0 : static_cast<size_t>(own - sources.begin());
  JsonValue members = store_one(first);
  for (size_t i = 0; i < sources.size(); ++i) {
    if (i != first) members["link"].push_back(store_one(i));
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

std::string store_module(const KeptProgram& program, const std::string& start, CaptureStore& store) {
  return store.add(start, {{program.ending(), "", program.sources.at(0).text}}) + program.ending();
}

JsonValue module_members(const KeptProgram& program, const spool::Launch& launch, const std::string& file) {
  JsonValue members{{"source", file}};
  if (program.form == KeptProgram::Form::binary) members["built_for"] = driver_text(launch.device, launch.driver);
  if (!program.constants.empty()) members["constants"] = constants_of(program);
  add_options(program.sources[0].words, members);
  return members;
}

}  // namespace

JsonValue store_as_captured(const KeptProgram& program, const spool::Launch& launch, CaptureStore& store) {
  if (program.form != KeptProgram::Form::sources)
    return module_members(program, launch, store_module(program, "data/", store));
  return store_sources(program.sources, launch.kernel, [&](size_t i) {
    return store_source(program.sources[i], copied_source(program.sources[i]), {"data/", ".src"}, "", store);
  });
}

JsonValue store_to_run(const KeptProgram& program, const std::vector<OwnSource>& own, const spool::Launch& launch,
                       const std::string& home, CaptureStore& store) {
  if (program.form != KeptProgram::Form::sources) {
    return module_members(
        program, launch,
        own.at(0).files.empty() ? store_module(program, "kernels/module_", store) : seen_from(home, own[0].files[0]));
  }
  return store_sources(program.sources, launch.kernel, [&](size_t i) {
    const Shelf shelf{fmt::format("kernels/{}_", first_kernel_in(program.sources[i])), ".cl"};
    return store_source(program.sources[i], own.at(i), shelf, home, store);
  });
}

JsonValue differences(const JsonValue& then, const JsonValue& job) {
  JsonValue members = JsonValue::object();
  for (const std::string& key : keys::program) {
    if (then.contains(key) && then[key] != job.value(key, JsonValue())) members[key] = then[key];
    if (!then.contains(key) && job.contains(key))
      members[key] = job[key].is_object() && key != "link" ? JsonValue::object()
                     : key == "built_for"                  ? JsonValue("")
                                                           : JsonValue::array();
  }
  return members;
}

JsonValue as_captured(JsonValue job) {
  const JsonValue captured = job.value("captured", JsonValue::object());
  for (const std::string& key : keys::program) {
    if (captured.contains(key)) job[key] = captured[key];
  }
  return job;
}

std::string file_name_for(std::string kernel) {
  constexpr size_t longest = 100;
  std::ranges::replace_if(kernel, std::not_fn(is_name_character), '_');
  return kernel.substr(0, longest);
}

}  // namespace clrun
