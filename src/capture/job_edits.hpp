#pragma once

#include "core/base/text.hpp"
#include "core/protocol/json_value.hpp"

// Changes to a job's file that leave its comments and its layout alone.
namespace clrun {

class JobEdits {
 public:
  explicit JobEdits(std::string path);

  /// Null if the file has no member at the end of these keys.
  [[nodiscard]] JsonValue at(const Strings& keys) const;
  /// All but the last of the keys must be there.
  void set(const Strings& keys, const JsonValue& value);
  /// Adds a line or more to the end of a list, which is made if need be.
  void append_to(const std::string& key, const std::string& comment, const std::string& item);
  void save() const;

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string path_;
  std::string text_;
};

}  // namespace clrun
