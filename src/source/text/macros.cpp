#include "source/text/macros.hpp"

#include <algorithm>

namespace clrun {
namespace {

struct TooManyWays {};

CTokens slice(const CTokens& tokens, size_t first, size_t end) {
  return {tokens.begin() + static_cast<ptrdiff_t>(first), tokens.begin() + static_cast<ptrdiff_t>(end)};
}

/// The arguments between two brackets. The last of `count` takes all that are left.
std::vector<CTokens> arguments_in(const CTokens& tokens, size_t open, size_t close, size_t count) {
  std::vector<CTokens> arguments;
  size_t first = open + 1;
  for (size_t at = first; at < close && arguments.size() + 1 < count; ++at) {
    if (tokens[at] == "(") at = closing_bracket(tokens, at);
    if (at >= close || tokens[at] != ",") continue;
    arguments.push_back(slice(tokens, first, at));
    first = at + 1;
  }
  arguments.push_back(slice(tokens, first, close));
  arguments.resize(count);
  return arguments;
}

}  // namespace

/// Tries each macro both ways: left alone, as if it were not defined there, and replaced by each of its definitions.
class Macros::Expansion {
 public:
  explicit Expansion(const Macros& macros) : macros_(macros) {}

  std::vector<CTokens> of(const CTokens& tokens) {
    Ways ways;
    expand(tokens, 0, ways);
    std::vector<CTokens> all;
    for (auto& [spelling, way] : ways.results) all.push_back(std::move(way));
    return all;
  }

 private:
  struct Ways {
    std::map<std::string, CTokens> results;
    std::set<std::pair<std::string, size_t>> tried;
  };

  void count(const CTokens& tokens) {
    constexpr size_t most_work = 20'000;
    work_ += 10 + tokens.size();
    for (const CToken& token : tokens) work_ += token.text.size() / 64;
    if (work_ > most_work) throw TooManyWays{};
  }

  void expand(const CTokens& tokens, size_t from, Ways& ways) {
    count(tokens);
    const std::string spelling = spelling_of(tokens, 0, tokens.size());
    if (!ways.tried.emplace(spelling, from).second) return;
    ways.results.emplace(spelling, tokens);
    for (size_t at = from; at < tokens.size(); ++at) {
      const auto found = macros_.definitions_.find(tokens[at].text);
      if (found == macros_.definitions_.end()) continue;
      for (const Definition& definition : found->second) replace(tokens, at, definition, ways);
    }
  }

  void replace(const CTokens& tokens, size_t at, const Definition& definition, Ways& ways) {
    size_t last = at;
    std::vector<CTokens> arguments;
    if (definition.parameters) {
      last = at + 1 < tokens.size() && tokens[at + 1] == "(" ? closing_bracket(tokens, at + 1) : tokens.size();
      if (last == tokens.size()) return;
      arguments = arguments_in(tokens, at + 1, last, definition.parameters->size());
    }
    std::vector<CTokens> bodies(1);
    for (size_t i = 0; i < definition.body.size(); ++i) bodies = with_next(bodies, definition, arguments, i);
    for (CTokens& body : bodies) {
      if (!body.empty()) body[0].follows_space = tokens[at].follows_space;
      body.insert(body.begin(), tokens.begin(), tokens.begin() + static_cast<ptrdiff_t>(at));
      body.insert(body.end(), tokens.begin() + static_cast<ptrdiff_t>(last) + 1, tokens.end());
      expand(body, at, ways);
    }
  }

  /// Each of `starts`, followed by each thing that token `i` of a body may stand for.
  std::vector<CTokens> with_next(const std::vector<CTokens>& starts, const Definition& definition,
                                 const std::vector<CTokens>& arguments, size_t i) {
    const CTokens& body = definition.body;
    if (body[i] == "##" || (body[i] == "#" && definition.parameters)) return starts;
    const Strings names = definition.parameters.value_or(Strings());
    const auto parameter = static_cast<size_t>(std::ranges::find(names, body[i].text) - names.begin());
    std::vector<CTokens> parts{{body[i]}};
    if (parameter < names.size() && i > 0 && body[i - 1] == "#") {
      parts[0][0].text = '"' + spelling_of(arguments[parameter], 0, arguments[parameter].size()) + '"';
    } else if (parameter < names.size()) {
      parts = of(arguments[parameter]);
    }
    std::vector<CTokens> longer;
    for (const CTokens& start : starts) {
      for (CTokens part : parts) {
        CTokens& way = longer.emplace_back(start);
        count(way);
        if (part.empty()) continue;
        part[0].follows_space = body[i].follows_space;
        const bool pastes = i > 0 && body[i - 1] == "##" && !way.empty();
        if (pastes) way.back().text += part[0].text;
        way.insert(way.end(), part.begin() + (pastes ? 1 : 0), part.end());
      }
    }
    return longer;
  }

  const Macros& macros_;
  size_t work_ = 0;
};

void Macros::define(const CTokens& directive) {
  if (directive.size() < 2) return;
  Definition definition;
  size_t first = 2;
  if (directive.size() > 2 && directive[2] == "(" && !directive[2].follows_space) {
    const size_t close = closing_bracket(directive, 2);
    Strings& parameters = definition.parameters.emplace();
    for (size_t at = 3; at < close; ++at) {
      if (is_identifier(directive[at].text)) parameters.push_back(directive[at].text);
      if (directive[at] == "." && contains({",", "("}, directive[at - 1].text)) parameters.emplace_back("__VA_ARGS__");
    }
    first = std::min(close + 1, directive.size());
  }
  definition.body = slice(directive, first, directive.size());
  definitions_[directive[1].text].push_back(std::move(definition));
}

std::optional<std::vector<CTokens>> Macros::expansions(const CTokens& tokens) const {
  try {
    return Expansion(*this).of(tokens);
  } catch (const TooManyWays&) {
    return std::nullopt;
  }
}

std::set<std::string> Macros::leading_to(const Strings& words) const {
  std::set<std::string> found(words.begin(), words.end());
  const auto is_wanted = [&](const CToken& token) { return contains(words, token.text); };
  for (const auto& [name, definitions] : definitions_) {
    for (const Definition& definition : definitions) {
      if (std::ranges::any_of(definition.body, is_wanted)) found.insert(name);
    }
  }
  return found;
}

void Macros::add_reachable(const std::string& token, std::set<std::string>& reached) const {
  for (Strings pending{token}; !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    const auto found = definitions_.find(name);
    if (!reached.insert(name).second || found == definitions_.end()) continue;
    for (const Definition& definition : found->second) {
      for (const CToken& part : definition.body) pending.push_back(part.text);
    }
  }
}

}  // namespace clrun
