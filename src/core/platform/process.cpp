#include "core/platform/process.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "core/platform/c_list.hpp"
#include "core/platform/event_loop.hpp"
#include "core/platform/process_groups.hpp"
#include "core/platform/streams.hpp"

namespace clrun {

ChildProcess::ChildProcess(std::vector<std::string> words, const ProcessSetup& setup)
    : has_own_group_(!setup.joins_group) {
  std::vector<uv_stdio_container_t> streams;
  const auto pass = [&](int number) { streams.emplace_back(uv_stdio_container_t{UV_INHERIT_FD, {}}).data.fd = number; };
  setup.input != nullptr ? pass(setup.input->get()) : streams.push_back({UV_IGNORE, {}});
  pass(setup.output != nullptr ? setup.output->get() : static_cast<int>(Stream::output));
  pass(setup.errors != nullptr ? setup.errors->get() : static_cast<int>(Stream::errors));
  for (const Descriptor* handle : setup.handles) pass(handle->get());
  std::vector<std::string> variables = variables_with(setup.variables);
  std::vector<char*> word_list = c_list_of(words);
  std::vector<char*> variable_list = c_list_of(variables);

  uv_process_options_t options{};
  options.exit_cb = [](uv_process_t* process, int64_t code, int signal) {
    static_cast<ChildProcess*>(process->data)->ending_ = ending_of(code, signal);
  };
  options.file = word_list[0];
  options.args = word_list.data();
  options.env = variable_list.data();
  options.cwd = setup.folder.empty() ? nullptr : setup.folder.c_str();
  options.flags = prepare_for_child(has_own_group_);
  options.stdio_count = static_cast<int>(streams.size());
  options.stdio = streams.data();
  uv_loop_t* const loop = event_loop();
  process_ = new uv_process_t{};
  process_->data = this;
  if (const int problem = uv_spawn(loop, process_, &options)) {
    close_handle(process_);
    throw error_of(problem, "cannot start " + words[0]);
  }
}

void ChildProcess::kill() const {
  if (process_ != nullptr) kill_child(*process_, has_own_group_, ending_.has_value());
}

std::optional<Ending> ChildProcess::wait(double seconds) {
  run_until([&] { return ending_.has_value(); }, seconds);
  return ending_;
}

Ending ChildProcess::stop() {
  if (process_ != nullptr) {
    kill();
    wait(INFINITY);
    if (has_own_group_) await_group_of(*process_);
    close_handle(std::exchange(process_, nullptr));
  }
  return ending_.value_or(Ending{});
}

void ChildProcess::leave_to_init() {
  kill();
  if (process_ != nullptr) close_handle(std::exchange(process_, nullptr));
}

std::string own_path() {
  std::array<char, 1 << 15> path{};
  size_t size = path.size();
  uv_exepath(path.data(), &size);
  return std::filesystem::path(path.data()).generic_string();
}

std::vector<std::string> all_variables() {
  uv_env_item_t* items = nullptr;
  int count = 0;
  uv_os_environ(&items, &count);
  std::vector<std::string> variables;
  for (const uv_env_item_t& item : std::span(items, static_cast<size_t>(count)))
    variables.push_back(std::string(item.name) + "=" + item.value);
  uv_os_free_environ(items, count);
  return variables;
}

std::vector<std::string> variables_with(const std::vector<std::string>& changes) {
  const auto name_of = [](std::string_view variable) { return variable.substr(0, variable.find('=')); };
  std::vector<std::string> variables = all_variables();
  for (const std::string& change : changes) {
    std::erase_if(variables, [&](const std::string& own) { return name_of(own) == name_of(change); });
    if (name_of(change) != change) variables.push_back(change);
  }
  return variables;
}

void set_variable(const char* name, const std::string& value) { uv_os_setenv(name, value.c_str()); }

}  // namespace clrun
