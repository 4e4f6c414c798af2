#include "worker/remote/ssh_connection.hpp"

#include <system_error>

#include "core/base/hash.hpp"
#include "core/platform/channel.hpp"
#include "core/platform/host_lock.hpp"
#include "core/protocol/version.hpp"

namespace clrun {
namespace {

constexpr double seconds_to_log_in = 30;
constexpr double seconds_for_ssh_to_end = 1;

Strings ssh_command(const std::string& host) {
  // Any login shell reads this alike. The PATH of a command seldom has the folder that pip and setup.sh install into.
  const std::string far_command = fmt::format(R"(sh -c 'PATH="$PATH:$HOME/.local/bin" exec clrun {}')", relay_argument);
  // What a configuration sets up for working on the host would open ports, lend it keys or take the command's place.
  Strings words{"ssh", "-T", "-x", "-a", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"};
  // This ssh is killed with its worker, and would take along any session that shared its connection.
  append(words, {"-o", "ControlMaster=no", "--", host, far_command});
  return words;
}

[[noreturn]] void report_unreachable(const Strings& lines) {
  throw LinkFailure{LinkTrouble::unreachable, std::string(trim(join(lines, "\n")))};
}

std::string advice_to_install() {
  return fmt::format("    install clrun {} there, on the PATH or in ~/.local/bin; ./setup.sh worker does that",
                     version());
}

}  // namespace

SshConnection::SshConnection(std::string host) : host_(std::move(host)) {
  // A server turns away many logins at once.
  const HostLock lock(fmt::format("ssh-{:x}", digest_of(host_)));
  lock.hold_alone();
  try {
    Ends ends = open_channel();
    ssh_.emplace(ssh_command(host_),
                 ProcessSetup{.input = &ends.given, .output = &ends.given, .errors = &errors_, .joins_group = true});
    line_ = std::move(ends.kept);
  } catch (const std::system_error& error) {
    report_unreachable({fmt::format("{}; --host needs OpenSSH's client", error.what())});
  }
  await_greeting();
  link_.start_signs_of_life();
}

void SshConnection::await_greeting() {
  constexpr size_t most_chatter = size_t{64} << 10;
  std::string said;
  for (char next = 0; next != '\n' || said.find(greeting_start) == std::string::npos; said += next) {
    if (said.size() > most_chatter || !read_patiently(line_, {&next, 1}, seconds_to_log_in)) report_no_greeting();
  }
  const std::string_view theirs =
      trim(std::string_view(said).substr(said.find(greeting_start) + greeting_start.size()));
  if (theirs != version_in_greeting())
    report_unreachable(
        {fmt::format("{} has clrun {}, and this is {}", host_, theirs, version_in_greeting()), advice_to_install()});
}

void SshConnection::report_no_greeting() {
  constexpr int not_found = 127;
  constexpr int failure_of_ssh = 255;
  const std::optional<Ending> ending = ssh_->wait(seconds_for_ssh_to_end);
  const std::string said = last_words_of(contents_of(errors_));
  const auto has_ended_with = [&](int code) { return ending && ending->cause == ending_of(code, 0).cause; };
  if (!ending)
    report_unreachable({fmt::format("{} has not answered in {}", host_, seconds_text(seconds_to_log_in)), said});
  if (has_ended_with(failure_of_ssh))
    report_unreachable(
        {fmt::format("cannot connect to {}", host_), said,
         fmt::format("    `ssh {}` must work, and ask nothing; if it wants a password, ssh-copy-id sets up a key",
                     host_)});
  if (said.find(fmt::format("unknown option {}", relay_argument)) != std::string::npos)
    report_unreachable({fmt::format("{} has an earlier version of clrun", host_), advice_to_install()});
  report_unreachable({has_ended_with(not_found) ? fmt::format("clrun is not installed on {}, or lacks a library", host_)
                                                : fmt::format("clrun has ended with {} on {}", ending->cause, host_),
                      said, advice_to_install()});
}

void SshConnection::report_loss() {
  const bool has_ended = ssh_->wait(seconds_for_ssh_to_end).has_value();
  const std::string cause =
      has_ended ? "" : fmt::format(": it has been silent for {}", seconds_text(HostLink::patience));
  throw LinkFailure{LinkTrouble::lost, std::string(trim(fmt::format("the connection to {} is lost{}\n{}", host_, cause,
                                                                    last_words_of(contents_of(errors_)))))};
}

void SshConnection::send(std::string_view message) {
  if (!link_.send(message)) report_loss();
}

std::string SshConnection::receive() {
  std::optional<std::string> message = link_.receive();
  if (!message) report_loss();
  return std::move(*message);
}

}  // namespace clrun
