#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <span>

#include "core/base/device_limits.hpp"
#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/platform/wildcards.hpp"
#include "core/protocol/gpu_model.hpp"
#include "core/protocol/version.hpp"
#include "job/compiler_options.hpp"
#include "manual.hpp"
#include "option_values.hpp"
#include "report/formats.hpp"

namespace clrun {
namespace {

constexpr const char* help_summary = "build an OpenCL kernel, run it and check its result";

constexpr const char* help_epilogue = R"(Examples:
  clrun --init blur.cl > blur.json       start a job from a kernel
  clrun blur.json                        run it, and check its result
  clrun blur.json --set n=100000         the same at another size
  clrun blur.json --explain 'y[17, 3]'   who wrote that element, and from what?
  clrun blur.json --profile              which lines make it slow?
  clrun blur.json --sanitize             sanitize every work-item, not a sample
  clrun blur.json --mutate               which faults would the job miss?
  clrun blur.json --bench                time it
  clrun blur.json --against git:HEAD     is my change right? With --bench: and faster?
  clrun blur.json --host board           on another machine's device, through ssh
  clrun --device cpu --validate          every job in jobs/, strictly, as in CI
  clrun --capture trace -- ./program     a regression suite from a program's launches
  clrun trace --accept                   make what its kernels give now the right results

Exit codes:
  0 passed   1 wrong result   2 bad job or command line   3 build error
  4 crash, timeout or driver error   5 no device, or every job skipped
  6 inconclusive: nothing is wrong, but the job does not show that the kernel is right)";

/// Each takes four of the 1024 descriptors that a process usually has.
constexpr size_t most_workers = 200;

class CommandLine {
 public:
  CommandLine() {
    app_.footer(help_epilogue);
    app_.allow_windows_style_options(false);
    app_.get_formatter()->column_width(26);
    app_.set_version_flag("--version", fmt::format("clrun {}", version()), "Print the version");
    app_.add_option("paths", options_.paths,
                    "Job files or folders, or - for standard input; by default the nearest jobs/")
        ->type_name("");
    add_common();
    add_building();
    add_checking();
    add_mutating();
    add_measuring();
    add_suites();
    add_capturing();
    add_viewing();
    add_others();
  }

  std::variant<Command, int> parse(int argc, const char* const* argv) {
    // CLI11 would take brackets and quotes out of the words of a program.
    const std::span words(argv, static_cast<size_t>(argc));
    const auto dashes = std::ranges::find(words, std::string_view("--"));
    const auto is_capture = [](std::string_view word) { return word.substr(0, word.find('=')) == "--capture"; };
    // Dashes may also stand before jobs whose names start with one.
    const auto is_job = [](const std::string& word) {
      namespace fs = std::filesystem;
      std::error_code ignored;
      const fs::file_status file = fs::status(word, ignored);
      return ending_of(word) == ".json" || fs::is_directory(file) ||
             (fs::is_regular_file(file) && (file.permissions() & fs::perms::owner_exec) == fs::perms::none);
    };
    if (dashes != words.end() &&
        (std::any_of(words.begin(), dashes, is_capture) || (dashes + 1 != words.end() && !is_job(dashes[1])))) {
      options_.capture.command.assign(dashes + 1, words.end());
      argc = static_cast<int>(dashes - words.begin());
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& answer) {
      return app_.exit(answer);
    } catch (const CLI::ExtrasError&) {
      Strings known;
      for (const OptionHelp& option : help()) known.insert(known.end(), option.names.begin(), option.names.end());
      const std::string unknown = app_.remaining().at(0);
      refuse("unknown option {}{}", unknown, suggestion(unknown, known));
    } catch (const CLI::ParseError& error) {
      refuse("{}; see clrun --help", error.what());
    }
    if (!document_) return settled();
    fmt::print("{}", *document_ == "man" ? man_page(help(), help_summary, help_epilogue)
                                         : completion_script(help(), *document_));
    return 0;
  }

 private:
  using Text = const std::string&;

  CLI::Option* flag(Text name, Text description, const std::function<void()>& action) {
    return app_.add_flag_callback(name, action, description)->group(group_);
  }
  CLI::Option* flag(Text name, Text description, bool& target, bool value = true) {
    return flag(name, description, [&target, value] { target = value; });
  }

  /// An option that takes one value each time that it is given, and so never swallows a job.
  CLI::Option* option(Text name, Text value, Text description, const std::function<void(Text)>& action) {
    const auto each = [action](const CLI::results_t& values) {
      std::ranges::for_each(values, action);
      return true;
    };
    return app_.add_option(name, each, description)->type_name(value)->take_all()->group(group_);
  }
  CLI::Option* option(Text name, Text value, Text description, std::string& target) {
    return option(name, value, description, [&target](Text text) { target = text; });
  }

  void choose(std::variant<Mode, Action> chosen, Text name) {
    if (!mode_name_.empty() && mode_name_ != name) refuse("{} and {} cannot be used together", mode_name_, name);
    if (const Mode* mode = std::get_if<Mode>(&chosen)) options_.mode = *mode;
    if (const Action* action = std::get_if<Action>(&chosen)) options_.action = *action;
    mode_name_ = name;
  }
  CLI::Option* mode(Text name, Text description, std::variant<Mode, Action> chosen) {
    return flag(name, description, [this, name, chosen] { choose(chosen, name); });
  }

  void add_common() {
    group_ = "The common path";
    CLI::Option* init =
        option("--init", "FILE.cl", "Print a job for a kernel; more files may follow", [this](Text text) {
          choose(Action::init, "--init");
          options_.init_sources.push_back(text);
        });
    option("--kernel", "NAME", "The kernel for --init, if the file has several", options_.init_kernel)->needs(init);
    mode("--list-devices", "List the devices of all platforms", Action::list_devices);
    option("-d,--device", "DEVICE", "cpu, gpu, accelerator, all, an index or part of a name", options_.run.device)
        ->envname("CLRUN_DEVICE");
    option("--host", "HOST", "Run on another machine, through ssh; several hosts share the cases", [this](Text text) {
      for (const std::string_view name : split(text, ',')) add_once(options_.hosts, read_host("--host", trim(name)));
    });
    option("--set", "NAME=VALUE", "Override a param",
           [this](Text text) { options_.run.set.push_back(read_setting("--set", text)); });
    mode("--watch", "Run again whenever a file of the job changes", Action::watch);
    flag("--sanitize", "Look for races and bad accesses in all work-items, not a sample",
         [this] { options_.run.sanitize = Sanitize::all; });
    option("--explain", "WHAT",
           "Show how an element such as 'y[17, 3]' came about, a work-item's path, or a local array",
           [this](Text text) { options_.wanted.explain.push_back(text); });
    // Its value can only follow an equals sign, so that it never swallows a job.
    app_.add_flag("--profile", options_.wanted.profile,
                  "Count what each line does, and say what makes it slow; --profile=A100 names a GPU")
        ->group(group_);
    flag("--bench", "Check, then time until the median is stable", options_.wanted.bench.enabled);
    flag("-v,--verbose", "Say more, such as where the time went", options_.verbose);
  }

  void add_building() {
    group_ = "Building and running";
    Strings& words = options_.run.compiler_words;
    option("-D", "NAME[=VALUE]", "Define a macro in every program",
           [&words](Text text) { add_compiler_word("-D" + text, words); });
    option("-I", "FOLDER", "Search a folder for headers too",
           [&words](Text text) { add_compiler_word("-I" + text, words); });
    option("--options", "TEXT", "Add compiler options to every program", [&words](Text text) {
      for (const std::string& word : compiler_words_in(text)) add_compiler_word(word, words);
    });
    option("--seed", "N", "Seed for random data",
           [this](Text text) { options_.run.seed = read_count("--seed", text, 0); });
    option("--local", "X,Y,Z", "Override the local size of every launch",
           [this](Text text) { options_.run.local = read_extents("--local", text); });
    option("--timeout", "SECONDS", "Limit for each build, launch or check (60)",
           [this](Text text) { options_.run.timeout = read_seconds("--timeout", text); });
    flag("--no-cache", "Build from source, and keep nothing", options_.uses_cache, false);
    option("--print", "BUFFER", "Print a buffer after the run, or a part such as 'y[0..4, 3]'",
           [this](Text text) { options_.wanted.print.push_back(text); });
    option("--save", "BUFFER=FILE", "Write a buffer as .npy, .npz, .mtx, .csv, .png or raw bytes",
           [this](Text text) { options_.wanted.save.push_back(read_setting("--save", text)); });
  }

  void add_checking() {
    group_ = "Finding bugs";
    flag("--validate", "Fail what is inconclusive, and any part of a buffer that is unchecked", options_.run.validate);
    option("--against", "KIND:WHAT",
           "Compare with the same job at git:REV, on device:NAME or host:NAME, or with options:TEXT",
           [this](Text text) { options_.run.against = read_against(text); });
    mode("--fuzz", "Vary the seed and the fuzz params, and shrink a failure", Mode::fuzz);
    option("--fuzz-cases", "N", "Cases to try for each job (40)", [this](Text text) {
      choose(Mode::fuzz, "--fuzz");
      options_.fuzz_cases = read_count("--fuzz-cases", text, 1);
      if (options_.fuzz_cases > limits::cases)
        refuse("--fuzz-cases {} is more than the limit of {} cases", text, limits::cases);
    });
    flag("--edges", "Plant edge values in random data, as --fuzz does", options_.run.edges);
    option("--limits", "NAME=VALUE,...",
           "Fail what a smaller device would not run: largest_group=256,local_memory=16K,doubles=false",
           [this](Text text) {
             for (const std::string_view each : split(text, ',')) {
               const Setting& limit = options_.run.limits.emplace_back(read_setting("--limits", std::string(each)));
               DeviceLimits().set(limit.name, limit.value);
             }
           });
    option("--check-on", "WHERE", "Compute references on the host or the device, not on the quicker",
           [this](Text text) { options_.run.check_on = read_check_on(text); });
    flag("--no-fast-math", "Build without the job's fast-math options", options_.run.fast_math, false);
    flag("--no-sanitize", "Do not look for races and bad accesses", [this] {
      options_.run.sanitize = Sanitize::none;
    })->excludes("--sanitize");
    flag("--no-guards", "Do not surround buffers with guard zones", options_.run.guards, false);
  }

  void add_mutating() {
    group_ = "Testing the job";
    mode("--mutate", "Plant small faults in the kernel, and show those that the job misses", Mode::mutate);
    option("--mutant", "N", "Try only that mutant, and show what comes of it", [this](Text text) {
      choose(Mode::mutate, "--mutate");
      options_.mutant = read_count("--mutant", text, 1);
    });
    option("--min-score", "PERCENT", "Fail a job that catches fewer of its mutants",
           [this](Text text) { options_.least_score = read_percentage("--min-score", text); });
    option("--mutation-report", "FILE", "Write the mutants as JSON for Stryker's viewers", options_.mutation_report);
    flag("--build-each", "Build each mutant by itself, which is slow", options_.builds_each_mutant);
  }

  void add_measuring() {
    group_ = "Measuring";
    flag("--cold", "Flush the device's caches before each sample", options_.wanted.bench.cold);
    CLI::Option* baseline =
        option("--baseline", "FILE", "Fail on a slowdown against an earlier JSON report", options_.baseline);
    option("--max-slowdown", "PERCENT", "The slowdown that is tolerated (10%)", [this](Text text) {
      options_.max_slowdown = read_percentage("--max-slowdown", text);
    })->needs(baseline);
    CLI::Option* tune = mode("--tune", "Search the tune params, or the local size, for the fastest", Mode::tune);
    option("--budget", "N|TIME", "A count or a time such as 60s, for --tune or --mutate; a time for --bench (2s)",
           [this](Text text) { read_budget(text, options_); });
    option("--dump", "FOLDER", "Save each program's binary or PTX, its log and its source", options_.wanted.dump);
    option("--t4", "FILE", "Export the tuning in the T4 results format", options_.t4)->needs(tune);
  }

  void add_suites() {
    group_ = "Suites and reports";
    option("-j,--jobs", "N", "Run N cases at once",
           [this](Text text) { options_.workers = std::min<size_t>(read_count("-j", text, 1), most_workers); });
    option("--filter", "TEXT", "Only the cases whose name holds TEXT; * matches anything",
           [this](Text text) { options_.filters.push_back(text); });
    flag("--fail-fast", "Start no more cases after a failure", options_.fail_fast);
    mode("--dry-run", "Look the jobs over and list their cases, with no device", Mode::dry_run);
    option("--shard", "K/N", "Run the K-th of N parts of the cases", [this](Text text) { read_shard(text, options_); });
    mode("--merge", "Join the JSON reports of shards, given in place of jobs", Mode::merge);
    flag("--json", "Print the JSON report and nothing else", options_.json);
    option("--report", "FILE", "Write a report: .json, .xml (JUnit), .html, .md or .info (LCOV)", [this](Text text) {
      options_.reports.push_back(text);
      options_.wanted.pictures |= ending_of(text) == ".html";
    });
  }

  void add_viewing() {
    group_ = "Viewing";
    ViewSettings& settings = options_.wanted.view;
    CLI::Option* view =
        option("--view", "BUFFER", "Run the launches once a frame, and show a 2-D buffer", settings.buffer);
    option("--frames", "N", "End after N frames", [&settings](Text text) {
      settings.frames = read_count("--frames", text, 1);
    })->needs(view);
    option("--record", "FOLDER", "Write each frame as a numbered PNG", settings.record)->needs(view);
  }

  void add_capturing() {
    group_ = "Capturing a program";
    CaptureSettings& settings = options_.capture;
    CLI::Option* capture = option("--capture", "FOLDER",
                                  "Run the program that follows --, and keep its launches as jobs", [this](Text text) {
                                    choose(Action::capture, "--capture");
                                    options_.capture.folder = text;
                                  });
    option("--launches", "A..B", "Keep all launches from A to before B, not a choice of them", [&settings](Text text) {
      settings.launches = read_launches(text);
    })->needs(capture);
    option("--capture-limit", "SIZE", "The most that a capture may hold (4GiB)",
           [&settings](Text text) { settings.most_bytes = read_bytes("--capture-limit", text); });
    flag("--accept", "Store the results that differ as the right ones; with a program after --, capture it anew",
         options_.accepts);
  }

  void add_others() {
    group_ = "Setting up";
    flag("--self-test", "Run the examples that come with clrun", options_.self_test);
    mode("--schema", "Print the JSON Schema of a job, for editors", Action::schema);
    option("--completion", "SHELL", "Print a completion script for bash, zsh or fish",
           [this](Text text) { document_ = text; });
    flag("--man", "Print the manual page", [this] { document_ = "man"; });
  }

  std::vector<OptionHelp> help() {
    std::vector<OptionHelp> all;
    for (const CLI::Option* option : app_.get_options()) {
      Strings names;
      for (const std::string& name : option->get_snames()) names.push_back(fmt::format("-{}", name));
      for (const std::string& name : option->get_lnames()) names.push_back(fmt::format("--{}", name));
      if (!names.empty())
        all.push_back({option->get_group(), names, option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                       option->get_description()});
    }
    return all;
  }

  /// Fills in what some options imply for others.
  Command settled() {
    // Workers would find these out late, or not at all.
    for (const char* name : {"CLRUN_CACHE_MEGABYTES", "CLRUN_STAGING_BYTES", "CLRUN_RETRY_SECONDS"})
      environment_size(name);
    if (options_.action == Action::init) settle_init();
    for (const std::string& word : std::exchange(options_.paths, {})) append(options_.paths, paths_meant_by(word));
    refuse_what_is_not_ported();
    settle_capture(options_.capture);
    refuse_unused_options();
    refuse_misused_hosts();
    if (contains(options_.paths, "-") &&
        (options_.action == Action::watch || options_.accepts || !options_.program.empty()))
      refuse("a job on standard input can be read only once; save it as a file");
    CaseOptions& run = options_.run;
    Wanted& wanted = options_.wanted;
    const bool tunes = options_.mode == Mode::tune;
    run.validate |= options_.self_test;
    wanted.bench.enabled |= wanted.bench.cold || !options_.baseline.empty();
    settle_mutating();
    settle_profile();
    if (!tunes && options_.mode != Mode::mutate && (options_.budget_variants > 0 || options_.budget_seconds > 0)) {
      if (!wanted.bench.enabled) refuse("--budget needs --tune, --mutate or --bench");
      wanted.bench.seconds =
          options_.budget_seconds > 0 ? options_.budget_seconds : static_cast<double>(options_.budget_variants);
    }

    if (!wanted.view.buffer.empty()) settle_view(wanted.view);
    return options_;
  }

  void require_only(const Strings& usable) {
    for (const CLI::Option* given : app_.parse_order()) {
      if (!contains(usable, given->get_name()) && given->get_name() != "paths" && given->get_name() != mode_name_)
        refuse("{} has no use for {}; it takes {}", mode_name_, given->get_name(), join(usable));
    }
  }

  void require_none(const std::string& mode, const Strings& unusable) {
    for (const std::string& name : unusable) {
      if (app_.count(name) > 0) refuse("{} has no use for {}", mode, name);
    }
  }

  /// An option that a mode cannot honour is never ignored.
  void refuse_unused_options() {
    const Strings of_one_run{"--bench", "--cold", "--baseline", "--print",
                             "--save",  "--dump", "--explain",  "--profile"};
    if (!options_.wanted.view.buffer.empty()) {
      require_none("--view", of_one_run);
      require_none("--view", {"--validate", "--sanitize", "--against", "--check-on", "--shard", "--filter",
                              "--fail-fast", "--host"});
      if (lowercase(options_.run.device) == "all") refuse("--view shows one device; name it, or leave out --device");
    }
    switch (options_.mode) {
      case Mode::fuzz: return require_none(mode_name_, of_one_run);
      case Mode::mutate: require_none(mode_name_, {"--fail-fast"}); return require_none(mode_name_, of_one_run);
      case Mode::tune: return require_none(mode_name_, {"--baseline", "--explain", "--profile"});

      case Mode::merge: return require_only({"--report", "--json", "--verbose", "--min-score", "--mutation-report"});
      default: break;
    }
    if (options_.action == Action::watch) require_none(mode_name_, {"--shard"});
    if (options_.action != Action::list_devices && options_.action != Action::schema) return;
    if (!options_.paths.empty()) refuse("{} has no use for {}", mode_name_, options_.paths[0]);
    require_only({"--host", "--json", "--verbose"});
  }

  void refuse_what_is_not_ported() const {
    const Against& against = options_.run.against;
    if (!options_.capture.command.empty() || options_.action == Action::capture)
      require_ported(is_linux, "capturing a program");
    if (!options_.hosts.empty()) require_ported(!is_windows, "--host");
    if (against.kind == "host" || against.kind == "git") require_ported(!is_windows, "--against " + against.kind);
  }

  void refuse_misused_hosts() const {
    const Strings& hosts = options_.hosts;
    if (!hosts.empty() && options_.run.against.kind == "host")
      refuse("--against host:NAME compares this machine with that one, so leave out --host");
    if (hosts.size() > 1 && lowercase(options_.run.device) == "all" && options_.action != Action::list_devices)
      refuse("each host numbers its own devices, so --device all takes one --host");
    if (hosts.size() > 1 && (options_.mode == Mode::mutate || options_.accepts))
      refuse("{} takes one --host", mode_name_);
  }

  void settle_capture(CaptureSettings& capture) {
    capture.filters = options_.filters;
    capture.uses_cache = options_.uses_cache;
    if (options_.action == Action::capture) {
      if (capture.command.empty() || !options_.paths.empty() || capture.folder.empty())
        refuse("--capture takes a new folder, and a program after two dashes: clrun --capture trace -- ./program");
      return require_only({"--filter", "--launches", "--capture-limit", "--no-cache"});
    }
    options_.program = capture.command;
    if (options_.program.empty() && app_.count("--capture-limit") > 0) refuse("--capture-limit requires --capture");
    if (!options_.program.empty() && (options_.paths.empty() || !mode_name_.empty()))
      refuse("a program after two dashes is for a plain run of its capture: clrun trace -- ./program");
    // A filter is one of jobs here, but a new capture goes by the names of kernels.
    if (!options_.accepts) return capture.filters.clear();
    if (!mode_name_.empty()) refuse("--accept and {} cannot be used together", mode_name_);
    mode_name_ = "--accept";
    require_only({"--device", "--host", "--filter", "--jobs", "--timeout", "--sanitize", "--no-cache",
                  "--capture-limit", "--json", "--report", "--verbose"});
    if (lowercase(options_.run.device) == "all")
      refuse("--accept takes the results of one device; name it, or leave out --device");
    if (!options_.program.empty() && (options_.paths.size() > 1 || is_file(options_.paths[0])))
      refuse("a new capture replaces all of the old, so name its folder; --filter names some kernels");
  }

  void settle_mutating() {
    const bool mutates = options_.mode == Mode::mutate;
    for (const std::string name : {"--min-score", "--mutation-report", "--build-each"}) {
      if (app_.count(name) > 0 && !mutates && options_.mode != Mode::merge) refuse("{} needs --mutate", name);
    }
    if (options_.least_score > 1) refuse("no score is above 100%, so --min-score cannot be");
    if (!mutates) return;

    if (lowercase(options_.run.device) == "all") refuse("--mutate runs on one device; name it, or leave out --device");
    if (options_.shards > 0 && (options_.least_score > 0 || options_.mutant != 0))
      refuse("a shard has only some of the mutants; leave out --mutant, and give --min-score to --merge");
  }

  void settle_profile() {
    constexpr double seconds_for_timing = 0.3;
    Wanted& wanted = options_.wanted;
    options_.shows_profile = app_.count("--profile") > 0;
    // That is what CLI11 gives for a flag with no value.
    if (wanted.profile == "true") wanted.profile = default_gpu_model;
    if (options_.shows_profile && !std::exchange(wanted.bench.enabled, true)) wanted.bench.seconds = seconds_for_timing;
    if (options_.mode == Mode::merge || !std::ranges::any_of(options_.reports, needs_profile)) return;
    if (options_.mode != Mode::suite || !wanted.view.buffer.empty())
      refuse("coverage is counted only in a plain run, so no LCOV report can be written");
    if (wanted.profile.empty()) wanted.profile = default_gpu_model;
  }

  void settle_init() {
    require_only({"--kernel", "-D", "-I", "--options", "--device", "--host", "--timeout", "--no-cache", "--verbose"});
    // The files are joined in the order in which they were typed.
    Strings files;
    std::array<size_t, 2> taken{};
    for (const CLI::Option* given : app_.parse_order()) {
      if (given->get_name() == "--init") files.push_back(options_.init_sources.at(taken[0]++));
      if (given->get_name() == "paths") files.push_back(options_.paths.at(taken[1]++));
    }
    for (const std::string& file : files) {
      if (ending_of(file) == ".json") refuse("--init reads kernels and prints the job; to save that, write > {}", file);
    }
    options_.init_sources = files;
  }

  void settle_view(ViewSettings& view) {
    // A window keeps its buffers while files change, so it does its own watching.
    view.watch = options_.action == Action::watch;
    view.verbose = options_.verbose;
    if (view.watch) options_.action = Action::run;
    if (options_.mode != Mode::suite || options_.action != Action::run)
      refuse("--view and {} cannot be used together", mode_name_);
    view.window = !(environment("DISPLAY") + environment("WAYLAND_DISPLAY")).empty() &&
                  (view.record.empty() || is_file(beside_program("clrun-view")));
    if (!view.window && view.record.empty())
      refuse("there is no display to open a window on; --record FOLDER writes the frames as PNG files instead");
    if (!view.window && view.frames == 0) view.frames = 1;
  }

  CLI::App app_{fmt::format("clrun: {}", help_summary), "clrun"};
  Command options_;
  std::string group_;
  std::string mode_name_;
  std::optional<std::string> document_;
};

}  // namespace

std::variant<Command, int> parse_command_line(int argc, char** argv) {
  try {
    return CommandLine().parse(argc, argv);
  } catch (const Error& error) {
    fmt::print(stderr, "clrun: {}\n", error.what());
    return exit_code_of(error.status());
  }
}

Command command_of(const Strings& words) {
  std::vector<const char*> argv{"clrun"};
  for (const std::string& word : words) argv.push_back(word.c_str());
  const std::variant<Command, int> parsed = CommandLine().parse(static_cast<int>(argv.size()), argv.data());
  if (!std::holds_alternative<Command>(parsed)) refuse("{} runs no job", join(words, " "));
  return std::get<Command>(parsed);
}

}  // namespace clrun
