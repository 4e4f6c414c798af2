#pragma once

#include "core/protocol/report.hpp"
#include "core/protocol/request.hpp"

// The JSON form of the protocol's values. Between processes it travels as MessagePack, which keeps any bytes and any
// double.
namespace clrun {

// For Request, Reply, Variant and std::vector<Signature>.
template <class Value>
std::string pack(const Value& value);
template <class Value>
Value unpack(std::string_view bytes);

std::string report_json(const Report& report);
std::string devices_json(const std::vector<DeviceInfo>& devices);
/// A tuning in the T4 results format of the autotuning community.
std::string t4_json(const Tuning& tuning);
/// The mutants of all jobs, in the schema of Stryker's viewers.
std::string stryker_json(const Report& report);

/// Reads a report that this or an earlier release wrote.
Report read_report(const std::string& path);

/// Whether a text is a report or another JSON file that clrun wrote, and so is no job. It looks no further than it
/// must.
/// With `or_schema`, any JSON Schema counts too, as clrun's own cannot be told from another.
bool is_own_output(std::string_view text, bool or_schema);

/// A JSON string literal.
std::string json_quoted(std::string_view text);

/// `text` with a replacement character for whatever is not UTF-8.
std::string valid_utf8(std::string_view text);
/// The same with its control characters spelt out, but for tabs and line ends, so that it cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace clrun
