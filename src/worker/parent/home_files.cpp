#include "worker/parent/home_files.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/cache.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/scratch.hpp"
#include "core/platform/host_lock.hpp"
#include "core/platform/pages.hpp"
#include "core/protocol/wire.hpp"

namespace clrun {
namespace {

/// The cache holds a file in pieces, so that it is never in memory twice.
constexpr size_t cached_piece = size_t{16} << 20;

std::string key_of_piece(const LookUp& file, size_t offset) {
  return fmt::format("{:x} {} {}", file.digest, file.facts.size, offset);
}

bool read_from_cache(const LookUp& file, const Descriptor& copy) {
  for (size_t offset = 0; offset < file.facts.size; offset += cached_piece) {
    const std::optional<std::string> piece = cache::read("files", key_of_piece(file, offset));
    if (!piece || !write_at(copy, offset, *piece)) return false;
  }
  return true;
}

}  // namespace

void HomeFiles::start_case(Parcel parcel, bool uses_cache) {
  uses_cache_ = uses_cache;
  if (parcel.starts_afresh) small_.clear();
  for (std::string& contents : parcel.contents) {
    const uint64_t digest = digest_of(contents);
    small_[digest] = std::move(contents);
  }
  std::set<uint64_t> needed;
  sources_.clear();
  for (const LookUp& each : parcel.look_ups) {
    look_ups_[{each.kind, each.path}] = each;
    needed.insert(each.digest);
    if (each.is_source) sources_[each.whole_path] = each;
  }
  std::erase_if(large_, [&](const auto& each) { return !needed.contains(each.first); });
}

const LookUp& HomeFiles::look_up(LookUp::Kind kind, const std::string& path) {
  const auto known = look_ups_.find({kind, path});
  if (known != look_ups_.end()) return known->second;
  return look_ups_[{kind, path}] = unpack<LookUp>(home_.ask(Errand::look_up, pack(LookUp{kind, path})));
}

Descriptor HomeFiles::open_file(const LookUp& file) {
  if (small_.contains(file.digest)) return memory_file(small_.at(file.digest));
  if (!large_.contains(file.digest)) large_.emplace(file.digest, fetch(file));
  return duplicate(large_.at(file.digest));
}

Descriptor HomeFiles::fetch(const LookUp& file) {
  const bool is_kept = uses_cache_ && !file.facts.is_in_memory && file.facts.size < cache::room();
  // Workers that start together would each fetch it.
  const HostLock lock("fetch");
  if (is_kept) lock.hold_alone();
  if (Descriptor copy = memory_file(); is_kept && read_from_cache(file, copy)) return copy;

  Descriptor copy = memory_file();
  home_.ask(Errand::fetch, file.path, {&copy});
  const size_t size = size_of(copy);
  const std::shared_ptr<const std::byte> pages = map_file(copy, size);
  const std::string_view bytes(reinterpret_cast<const char*>(pages.get()), size);
  if (digest_of(bytes) != file.digest) raise(Status::error, "{} has changed while it was sent", file.path);
  for (size_t offset = 0; is_kept && offset < size; offset += cached_piece)
    cache::write("files", key_of_piece(file, offset), bytes.substr(offset, cached_piece));
  return copy;
}

Descriptor HomeFiles::open_folder(const std::string& whole_path) {
  const std::string mirror = scratch_folder("home");
  const auto is_current = [&](const auto& copy) {
    return sources_.contains(copy.first) && sources_.at(copy.first).digest == copy.second;
  };
  if (!std::ranges::all_of(mirrored_, is_current)) {
    mirrored_.clear();
    std::filesystem::remove_all(mirror);
  }
  // #pragma once knows a file under any of its names.
  std::map<std::pair<uint64_t, uint64_t>, std::string> first_names;
  for (const auto& [path, file] : sources_) {
    const auto [first, is_first] = first_names.try_emplace({file.facts.volume, file.facts.number}, mirror + path);
    if (is_first && mirrored_.contains(path)) continue;
    make_folder(folder_of(mirror + path));
    if (is_first) {
      write_file(mirror + path, {contents_of(open_file(file))});
    } else {
      std::filesystem::remove(mirror + path);
      std::filesystem::create_hard_link(first->second, mirror + path);
    }
    mirrored_[path] = file.digest;
  }
  make_folder(mirror + whole_path);
  return local_disk().open(mirror + whole_path);
}

}  // namespace clrun
