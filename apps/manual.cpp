#include "manual.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/protocol/version.hpp"

namespace clrun {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '-' || c == '\\' ? fmt::format("\\{}", c) : std::string(1, c);
  return escaped;
}

/// The words that an option's value may be, where they are few.
std::string_view choices_for(const OptionHelp& option) {
  if (option.value == "DEVICE") return "cpu gpu accelerator all";
  return option.value == "SHELL" ? "bash zsh fish" : "";
}

bool takes_path(const OptionHelp& option) { return option.value.starts_with("FILE") || option.value == "FOLDER"; }

std::string bash_script(const std::vector<OptionHelp>& options) {
  std::string cases;
  for (const OptionHelp& option : options) {
    if (option.value.empty() || takes_path(option)) continue;
    cases += fmt::format("    {}) compopt +o default 2>/dev/null; words='{}' ;;\n", join(option.names, "|"),
                         choices_for(option));
  }
  return fmt::format(R"(_clrun() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[COMP_CWORD-1]}} in
{}    *) [[ $word == -* ]] && words='{}' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _clrun clrun clrun-mpi
)",
                     cases, join(options, " ", [](const OptionHelp& option) { return join(option.names, " "); }));
}

std::string zsh_script(const std::vector<OptionHelp>& options) {
  std::string script = "#compdef clrun clrun-mpi\n_arguments \\\n";
  for (const OptionHelp& option : options) {
    const std::string action = takes_path(option) ? "_files" : fmt::format("({})", choices_for(option));
    for (const std::string& name : option.names) {
      script += fmt::format("  {} \\\n", shell_quoted(fmt::format(
                                             "*{}[{}]{}", name, option.description,
                                             option.value.empty() ? "" : fmt::format(":{}:{}", option.value, action))));
    }
  }
  return script + "  '*:job:_files'\n";
}

std::string fish_script(const std::vector<OptionHelp>& options) {
  return join(options, "", [](const OptionHelp& option) {
    std::string line = "complete -c clrun";
    for (const std::string& name : option.names)
      line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!option.value.empty()) line += takes_path(option) ? " -r" : fmt::format(" -x -a '{}'", choices_for(option));
    return fmt::format("{} -d {}\n", line, shell_quoted(option.description));
  });
}

}  // namespace

std::string man_page(const std::vector<OptionHelp>& options, std::string_view summary, std::string_view epilogue) {
  std::string page = fmt::format(
      ".TH CLRUN 1 \"\" \"clrun {}\"\n.SH NAME\nclrun \\- {}\n.SH SYNOPSIS\n.B clrun\n[options] [JOB.json | "
      "FOLDER]...\n.SH OPTIONS\n",
      version(), roff(summary));
  std::string group;
  for (const OptionHelp& option : options) {
    if (option.group != group) page += fmt::format(".SS {}\n", roff(group = option.group));
    page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(option.names)), roff(option.value),
                        roff(option.description));
  }
  for (const std::string_view line : split(epilogue, '\n')) {
    if (!line.empty())
      page += line.starts_with(' ') ? roff(line.substr(2)) + "\n"
                                    : fmt::format(".SH {}\n.nf\n", line.substr(0, line.size() - 1));
  }
  return page;
}

std::string completion_script(const std::vector<OptionHelp>& options, std::string_view shell) {
  if (shell == "bash") return bash_script(options);
  if (shell == "zsh") return zsh_script(options);
  if (shell == "fish") return fish_script(options);
  refuse("--completion takes bash, zsh or fish, not '{}'", shell);
}

}  // namespace clrun
