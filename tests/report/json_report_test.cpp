#include <set>

#include "report/fields.hpp"
#include "report/formats.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// Visits every plain value that `fields` lists under one, and checks that no name or member comes twice.
struct Walk {
  /// Whether to give each of them a value of its own first.
  bool fills;

  std::string seen{};
  size_t next = 100;

  struct Members {
    Walk& walk;
    std::set<std::string> names{};
    std::set<const void*> members{};

    Members& operator()(const char* name, auto& value) {
      CHECK(names.insert(name).second);
      CHECK(members.insert(&value).second);
      walk.seen += fmt::format("\n{}:", name);
      walk.visit(value);
      return *this;
    }
    Members& always(const char* name, auto& value) { return (*this)(name, value); }
  };

  template <class Value>
  void visit(Value& value) {
    if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, bool>) {
      if (fills) value = static_cast<Value>(value == Value{});
      seen += std::to_string(static_cast<int>(value));
    } else if constexpr (std::is_arithmetic_v<Value>) {
      if (fills) value = static_cast<Value>(static_cast<double>(++next % 250) + 1.0 / 3);
      seen += fmt::format("{} ", value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      if (fills) value = fmt::format("é\":\n{}", ++next);
      seen += value;
    } else if constexpr (std::is_same_v<Value, Setting>) {
      visit(value.name), visit(value.value);
    } else if constexpr (std::is_same_v<Value, FilePlace>) {
      visit(value.file), visit(value.line), visit(value.column);
    } else if constexpr (requires { value.begin(); }) {
      if (fills) value.resize(2);
      for (auto& item : value) visit(item);
    } else {
      Members listed{*this};
      fields(listed, value);
    }
  }
};

}  // namespace

TEST_CASE("every field of a report is read back") {
  const TemporaryFolder folder;
  Report sent;
  Walk filling{true};
  filling.visit(sent);
  const uint64_t version = std::exchange(sent.version, Report::current_version);
  Report received = read_report(folder.write("report.json", report_json(sent)));
  received.version = version;
  Walk reading{false};
  reading.visit(received);
  CHECK(reading.seen == filling.seen);
}

TEST_CASE("another program's results are not taken for a report") {
  Report report;
  CHECK(is_own_output(report_json(report), false));
  report.results.emplace_back();
  CHECK(is_own_output(report_json(report), false));
  CHECK(!is_own_output(R"({"version": 1, "results": [{"mine": 3}]})", false));
  CHECK(!is_own_output(R"({"version": 1, "results": [1, 2]})", false));
}

}  // namespace clrun::test
