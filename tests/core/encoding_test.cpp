#include "core/protocol/encoding.hpp"

#include <set>

#include "core/protocol/fields.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

struct Anything {
  template <class Value>
  operator Value() const;  // NOLINT(*-explicit-*)
};

template <class Struct, class... Members>
constexpr size_t member_count() {
  if constexpr (requires { Struct{Members{}..., Anything{}}; }) {
    return member_count<Struct, Members..., Anything>();
  } else {
    return sizeof...(Members);
  }
}

/// Visits every plain value under one, and checks that `fields` lists each member of each struct on the way.
struct Walk {
  /// Whether to give each of them a value of its own first.
  bool fills;
  /// Whether to leave out what is not for users.
  bool as_stored = false;
  std::string seen{};
  size_t next = 100;

  struct Members {
    Walk& walk;
    std::set<std::string> names{};
    std::set<const void*> members{};

    Members& operator()(const char* name, auto& value, bool visits = true) {
      names.insert(name);
      members.insert(&value);
      walk.seen += fmt::format("\n{}:", name);
      if (visits) walk.visit(value);
      return *this;
    }
    Members& always(const char* name, auto& value) { return (*this)(name, value); }
    Members& internal(const char* name, auto& value) { return (*this)(name, value, !walk.as_stored); }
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
      CAPTURE(listed.names);
      CHECK((listed.names.size() == member_count<Value>() && listed.members.size() == member_count<Value>()));
    }
  }
};

template <class Value>
void check_round_trip(const std::function<Value(const Value&)>& there_and_back, bool as_stored = false) {
  Value sent;
  Walk filling{true, as_stored};
  filling.visit(sent);
  Value received = there_and_back(sent);
  Walk reading{false, as_stored};
  reading.visit(received);
  CHECK(reading.seen == filling.seen);
}

template <class Value>
void check_packing() {
  check_round_trip<Value>([](const Value& value) { return unpack<Value>(pack(value)); });
}

}  // namespace

TEST_CASE("every field comes through from one process to another") {
  check_packing<Request>();
  check_packing<Reply>();
  check_packing<Variant>();
  check_packing<std::vector<Signature>>();
  CHECK_SAYS(error_of([] { unpack<Reply>(pack(Reply{}).substr(1, 5)); }), "damaged");
}

TEST_CASE("every field of a report is read back") {
  const TemporaryFolder folder;
  check_round_trip<Report>(
      [&](Report report) {
        const uint64_t version = std::exchange(report.version, Report::current_version);
        report = read_report(folder.write("report.json", report_json(report)));
        report.version = version;
        return report;
      },
      true);
}

}  // namespace clrun::test
