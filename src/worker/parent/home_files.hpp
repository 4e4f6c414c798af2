#pragma once

#include <set>

#include "core/protocol/errands.hpp"

namespace clrun {

/// What a worker on a host has of the user's files.
class HomeFiles {
 public:
  explicit HomeFiles(Home& home) : home_(home) {}

  void start_case(Parcel parcel, bool uses_cache);
  void forget_look_ups() { look_ups_.clear(); }

  /// From the parcel, or else by an errand.
  const LookUp& look_up(LookUp::Kind kind, const std::string& path);
  Descriptor open_file(const LookUp& file);
  /// The folder is one among copies of the case's sources, which lie as they do at home.
  Descriptor open_folder(const std::string& whole_path);

 private:
  Descriptor fetch(const LookUp& file);

  Home& home_;
  bool uses_cache_ = true;
  std::map<std::pair<LookUp::Kind, std::string>, LookUp> look_ups_;
  // By their digests.
  std::map<uint64_t, std::string> small_;
  std::map<uint64_t, Descriptor> large_;  ///< Only those of the present case.

  std::map<std::string, LookUp> sources_;     ///< Of the case, by their whole paths.
  std::map<std::string, uint64_t> mirrored_;  ///< The digest of each copy on the disk.
};

}  // namespace clrun
