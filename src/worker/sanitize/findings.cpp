#include "worker/sanitize/findings.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "worker/sanitize/elements.hpp"

namespace clrun {
namespace {

std::string_view verb_for(uint64_t access) {
  return access == clrun_reads ? "reads it" : access == clrun_writes ? "writes it" : "updates it atomically";
}

/// Puts one fault into words.
class FindingWriter {
 public:
  FindingWriter(const CopyFault& fault, const CheckedKernel& kernel, const std::map<size_t, BoundObject>& objects)
      : fault_(fault),
        record_(fault.record),
        kernel_(kernel),
        objects_(objects),
        bound_(object(fault.record.object)),
        item_(item_text(fault.item)) {}

  SanitizerFinding finding() {
    if (bound_ != nullptr && bound_->buffer != nullptr) result_.buffer = name_of(*bound_);
    add_place(record_.site);
    std::tie(result_.kind, result_.text) = kind_and_text();
    return result_;
  }

 private:
  [[nodiscard]] const BoundObject* object(uint64_t id) const {
    const auto found = objects_.find(id);
    return found == objects_.end() ? nullptr : &found->second;
  }

  void add_place(uint32_t site, std::string role = "") {
    const std::optional<SourcePlace> place =
        site == 0 ? std::nullopt : kernel_.read.place_of(kernel_.copy.sites.at(site).offset);
    if (place && (role.empty() || site != record_.site)) result_.places.push_back(*place);
    result_.role = std::move(role);
  }

  [[nodiscard]] std::string code_at(uint32_t site) const {
    const std::string& text = kernel_.copy.sites.at(site).text;
    return text.empty() ? "it" : text;
  }

  [[nodiscard]] int64_t offset() const { return static_cast<int64_t>(record_.a); }

  std::pair<std::string, std::string> kind_and_text() {
    switch (record_.kind) {
      case clrun_bad_read: return {"read", bad_access("reads")};
      case clrun_bad_write: return {"write", bad_access("writes")};
      case clrun_bad_pixel: return {record_.c != 0 ? "write" : "read", bad_pixel()};
      case clrun_misaligned:
        return {
            "misaligned",
            fmt::format("misaligned access: {} needs an address that is a multiple of {}, and has byte {} of {}, at {}",
                        item_, record_.b, offset(), name_of(*bound_), element_at(*bound_, offset()))};
      case clrun_race: return {"race", race()};
      case clrun_unset: return {"uninitialised", unset()};
      case clrun_divergence:
        add_place(record_.other_site, "it goes another way at");
        return {"barrier",
                fmt::format("barrier divergence: not every work-item of the group gets here, as {} does not", item_)};
      case clrun_overflow:
        return {"overflow", fmt::format("signed overflow: {} computes {} {} {}; use an unsigned or a wider type", item_,
                                        offset(), static_cast<char>(record_.c), static_cast<int64_t>(record_.b))};
      case clrun_conversion:
        return {"conversion",
                fmt::format("conversion out of range: {} converts {:.7g} to an integer that cannot hold it; "
                            "clamp it, or convert with _sat",
                            item_, std::bit_cast<float>(static_cast<uint32_t>(record_.a)))};
      case clrun_mul24:
        return {"mul24", fmt::format("mul24 and mad24 take 24 bits, but {} gives one {}", item_, offset())};
      default: return {"sampler", sampler()};
    }
  }

  [[nodiscard]] std::string bad_access(std::string_view verb) const {
    const std::string start = fmt::format("out of bounds: {} {}", item_, verb);
    if (bound_ == nullptr)
      return fmt::format(
          "{} {}, which is in no buffer or array", start,
          record_.c != 0 ? fmt::format("index {} of an array", static_cast<int64_t>(record_.b)) : "through a pointer");
    if (record_.c != 0) {
      const bool is_plain_array =
          bound_->buffer == nullptr && bound_->object->type->is_array() &&
          (bound_->object->type->element->is_array() || bound_->object->type->element->is_number());
      return fmt::format("{} {}, {}", start,
                         stray_element_at(*bound_, offset(), static_cast<int64_t>(record_.b), record_.c),
                         is_plain_array ? extent_of(*bound_) : "outside that array");
    }
    const std::string first = element_at(*bound_, offset(), record_.b);
    const std::string last = element_at(*bound_, offset() + static_cast<int64_t>(record_.b) - 1, record_.b);
    return fmt::format("{} {}, {}", start, last.starts_with(first) ? first : first + " to " + last, extent_of(*bound_));
  }

  [[nodiscard]] std::string bad_pixel() const {
    return fmt::format("out of bounds: {} {} the pixel ({}, {}{}), outside the image", item_,
                       record_.c != 0 ? "writes" : "reads, with no sampler,", static_cast<int32_t>(record_.a),
                       static_cast<int32_t>(record_.a >> 32U),
                       record_.b != 0 ? fmt::format(", {}", static_cast<int32_t>(record_.b)) : "");
  }

  std::string race() {
    add_place(record_.other_site, "with");
    const bool are_apart = fault_.is_between_groups && kernel_.copy.sees_groups;
    return fmt::format(
        "data race on {}: {} {} and {} {}, {}", element_at(*bound_, offset()), item_, verb_for(record_.b),
        fault_.other_item.empty() ? "another" : item_text(fault_.other_item), verb_for(record_.c),
        are_apart ? "in different work-groups"
        : kernel_.copy.sees_groups
            ? fmt::format("with no barrier for {} memory between", bound_->buffer != nullptr ? "global" : "local")
            : "in no fixed order");
  }

  std::string unset() {
    add_place(record_.other_site, "it comes from");
    const BoundObject* source = object(record_.b >> 16U);
    if (source != nullptr && source->buffer != nullptr) result_.buffer = name_of(*source);
    const std::string value = source != nullptr         ? element_at(*source, static_cast<int64_t>(record_.c), 1)
                              : record_.other_site != 0 ? code_at(record_.other_site)
                                                        : "a value";
    const std::string target = bound_ != nullptr ? element_at(*bound_, offset(), 1) : "";
    switch (record_.b & 0xFFFFU) {
      case clrun_in_branch:
        return fmt::format("uninitialised value: {} branches on {}, which nothing has set", item_, value);
      case clrun_in_address:
        return fmt::format("uninitialised value: {} makes an address from {}, which nothing has set", item_, value);
      case clrun_in_atomic:
        return fmt::format("uninitialised value: {} uses {} in an atomic, and nothing has set it", item_,
                           target.empty() ? value : target);
      default:
        return fmt::format("uninitialised value: {} makes {} from {}, which nothing has set", item_,
                           target.empty() ? "a pixel" : target, value);
    }
  }

  [[nodiscard]] std::string sampler() const {
    if (record_.b == 0)
      return "the sampler repeats or mirrors, which needs normalised coordinates (CLK_NORMALIZED_COORDS_TRUE)";
    return fmt::format(
        "the sampler {}, which does not suit integer coordinates; give it floats, or use one with "
        "CLK_NORMALIZED_COORDS_FALSE, CLK_FILTER_NEAREST and no repeating",
        (record_.a & clrun_normalised) != 0 ? "is normalised"
        : (record_.a & clrun_linear) != 0   ? "is linear"
                                            : "repeats");
  }

  const CopyFault& fault_;
  const ClrunFinding& record_;
  const CheckedKernel& kernel_;
  const std::map<size_t, BoundObject>& objects_;
  const BoundObject* bound_;
  std::string item_;
  SanitizerFinding result_;
};

}  // namespace

std::vector<SanitizerFinding> findings_for(std::vector<CopyFault> faults, const CheckedKernel& kernel,
                                           const std::map<size_t, BoundObject>& objects) {
  // A read that races may come before the write, and then gets a value that is unset.
  std::set<uint32_t> racing;
  for (const CopyFault& fault : faults) {
    if (fault.record.kind == clrun_race) racing.insert({fault.record.site, fault.record.other_site});
  }
  std::erase_if(faults, [&](const CopyFault& fault) {
    const ClrunFinding& record = fault.record;
    return record.kind == clrun_long_loop ||
           (record.kind == clrun_unset && (kernel.copy.has_unseen_stores ||
                                           racing.contains(record.other_site != 0 ? record.other_site : record.site)));
  });
  std::ranges::stable_sort(faults, {}, [&](const CopyFault& fault) {
    return std::tuple(fault.record.kind, kernel.copy.sites.at(fault.record.site).offset, fault.record.object,
                      Shape(fault.item.rbegin(), fault.item.rend()));
  });
  std::vector<SanitizerFinding> findings;
  for (const CopyFault& fault : faults) findings.push_back(FindingWriter(fault, kernel, objects).finding());
  return findings;
}

std::string long_loop_among(const std::vector<CopyFault>& faults, const CheckedKernel& kernel) {
  const CopyFault* longest = nullptr;
  for (const CopyFault& fault : faults) {
    if (fault.record.kind == clrun_long_loop && (longest == nullptr || fault.record.a > longest->record.a))
      longest = &fault;
  }
  const std::optional<SourcePlace> place =
      longest != nullptr ? kernel.read.place_of(kernel.copy.sites.at(longest->record.site).offset) : std::nullopt;
  if (!place) return "";
  return fmt::format("{}: {} was still in this loop after {}\n    {}", place->place.text(), item_text(longest->item),
                     counted(longest->record.a, "turn"), trim(place->line));
}

}  // namespace clrun
