#include "job/read/extends.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "job/read/reader.hpp"

namespace clrun {
namespace {

constexpr int64_t format_version = 1;

/// Comes before any other check, since a later format may have keys that this release does not know.
void require_known_version(const Json& root) {
  const Json* version = root.find("version");
  if (version == nullptr || version->number.as_real() == format_version) return;
  if (version->kind != Json::Kind::number) version->refuse_kind("a number");
  version->location.refuse("this job has format version {}, and this clrun reads version {}", version->text,
                           format_version);
}

/// The key of an initialiser, and for "random" its distribution.
std::string kind_of(const Json& initialiser) {
  const auto has = [&](std::string_view key) {
    return initialiser.name == "random" && initialiser.find(key) != nullptr;
  };
  return has("mean") || has("stddev") ? "normal" : has("from") ? "pick" : initialiser.name;
}

/// A buffer has one initialiser, so one of another kind replaces the old.
void drop_replaced_initialisers(Json& base, const Json& over) {
  Json* old_buffers = find_named(base.items, "buffers");
  const Json* new_buffers = over.find("buffers");
  if (old_buffers == nullptr || new_buffers == nullptr) return;
  const auto initialises = [](const Json& member) { return contains(keys::initialiser, member.name); };
  for (Json& buffer : old_buffers->items) {
    const Json* changed = new_buffers->find(buffer.name);
    if (changed == nullptr || std::ranges::none_of(changed->items, initialises)) continue;
    std::erase_if(buffer.items, [&](const Json& member) {
      if (member.name == "part") return changed->find("file") == nullptr;
      const Json* same = changed->find(member.name);
      return initialises(member) && (same == nullptr || kind_of(*same) != kind_of(member));
    });
  }
}

/// A reference has one form, so one of another replaces the old.
void drop_replaced_reference(Json& base, const Json& over) {
  Json* earlier = find_named(base.items, "reference");
  const Json* later = over.find("reference");
  if (earlier == nullptr || later == nullptr) return;
  const auto is_new_form = [&](const char* key) {
    return later->find(key) != nullptr && earlier->find(key) == nullptr;
  };
  if (std::ranges::any_of(std::array{"kernel", "steps", "c", "python", "files"}, is_new_form)) earlier->items.clear();
}

void lay_over(Json& base, Json over) {
  std::vector<Json> members = std::move(base.items);
  const bool merges = base.kind == Json::Kind::object && over.kind == Json::Kind::object;
  base = std::move(over);
  if (!merges) return;
  for (Json& member : base.items) {
    Json* earlier = find_named(members, member.name);
    lay_over(earlier != nullptr ? *earlier : members.emplace_back(), std::move(member));
  }
  base.items = std::move(members);
}

void lay_job_over(Json& base, Json over) {
  drop_replaced_initialisers(base, over);
  drop_replaced_reference(base, over);
  lay_over(base, std::move(over));
}

class Extender {
 public:
  explicit Extender(TextFiles& bases) : bases_(bases) {}

  Json parse(const std::shared_ptr<const TextFile>& file) {
    Json own = parse_json(file);
    if (own.kind != Json::Kind::object) own.location.refuse("a job is a JSON object, written in {{ }}");
    require_known_version(own);
    const Json* extends = own.find("extends");
    if (extends == nullptr) return own;
    open_.push_back(file->path);
    Json whole;
    for (const Json& name : extends->one_or_many()) lay_job_over(whole, parse(base_at(read_path(name))));
    open_.pop_back();
    lay_job_over(whole, std::move(own));
    return whole;
  }

 private:
  std::shared_ptr<const TextFile> base_at(const Path& base) {
    if (std::ranges::any_of(open_,
                            [&](const std::string& path) { return same_file(path, base.path, base.location.disk()); }))
      base.location.refuse("a job cannot extend itself: {} extends {}", join(open_, " extends "), base.path);
    if (++extended_ > limits::bases)
      base.location.refuse("this job extends more than {} files, the limit", limits::bases);
    for (const std::shared_ptr<const TextFile>& known : bases_) {
      if (known->path == base.path) return known;
    }
    return bases_.emplace_back(std::make_shared<const TextFile>(
        base.path, base.location.blame([&] { return read_text(base.path, limits::job_bytes, base.location.disk()); }),
        base.location.disk()));
  }

  TextFiles& bases_;
  Strings open_;
  size_t extended_ = 0;
};

}  // namespace

Json parse_with_bases(const std::shared_ptr<const TextFile>& file, TextFiles& bases) {
  return Extender(bases).parse(file);
}

}  // namespace clrun
