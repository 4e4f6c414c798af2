#pragma once

#include "core/protocol/device_info.hpp"
#include "source/clang/libclang.hpp"
#include "source/text/handover.hpp"

namespace clrun {

/// A program as libclang reads it, taking the branches that a device's compiler takes.
class ParsedSource {
 public:
  ParsedSource(const Job& job, const BuildSpec& program, const Constants& constants, const DeviceInfo& device);

  /// What it declares; nothing without libclang.
  [[nodiscard]] std::vector<libclang::Cursor> declarations() const;
  /// The first that is in a text of the user's, with its place there; empty if there is none.
  [[nodiscard]] std::string first_error() const;

  /// A place in one of the user's texts.
  struct Line {
    const std::string* text;
    size_t number;  ///< From 0.
    size_t column;
  };
  [[nodiscard]] std::optional<Line> line_at(const libclang::Position& position) const;
  /// Where each line of such a text starts.
  [[nodiscard]] std::vector<FilePlace> starts_of(const std::string* text) const;

 private:
  Source source_;
  CompilerPaths paths_;
  std::optional<libclang::Unit> unit_;
};

}  // namespace clrun
