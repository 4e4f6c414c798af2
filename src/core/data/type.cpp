#include "core/data/type.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"

namespace clrun {

struct Type::Parts {
  Kind kind = Kind::scalar;
  std::string name;
  size_t size = 0;
  size_t alignment = 1;
  size_t length = 1;
  std::optional<Type> element;
  std::vector<Leaf> leaves;
  std::vector<Field> fields;

  /// Lays `part` out after what is there, and returns its offset.
  size_t append(const Type& part, const std::string& path, std::optional<size_t> at = std::nullopt) {
    if (leaves.size() + part.leaves().size() > limits::values_per_element) {
      refuse("{} holds more than {} values, the limit for one element", name, limits::values_per_element);
    }
    if (std::ranges::count(part.leaves().back().path, '.') >= static_cast<ptrdiff_t>(limits::nesting))
      refuse("{} nests deeper than {}, the limit", name, limits::nesting);
    alignment = std::max(alignment, part.parts_->alignment);
    const size_t offset = at ? (size = *at) : pad_to(part.parts_->alignment);
    for (const Leaf& leaf : part.leaves()) leaves.push_back({leaf.scalar, offset + leaf.offset, path + leaf.path});
    size += part.size();
    return offset;
  }

  size_t pad_to(size_t multiple) { return size = (size + multiple - 1) / multiple * multiple; }
};

bool is_lane_count(size_t lanes) { return (lanes >= 1 && lanes <= 4) || lanes == 8 || lanes == 16; }

Type::Type(Scalar scalar) {
  Parts parts;
  parts.name = info(scalar).name;
  parts.size = parts.alignment = info(scalar).size;
  parts.leaves.push_back({scalar, 0, ""});
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Type Type::vector(Scalar scalar, size_t lanes) {
  if (lanes == 1) return Type(scalar);
  Parts parts;
  parts.kind = Kind::vector;
  parts.name = fmt::format("{}{}", info(scalar).name, lanes);
  parts.length = lanes;
  parts.element = Type(scalar);
  for (size_t lane = 0; lane < lanes; ++lane) {
    parts.append(*parts.element, lanes <= 4 ? fmt::format(".{}", "xyzw"[lane]) : fmt::format(".s{:x}", lane));
  }
  parts.size = parts.alignment = std::bit_ceil(parts.size);
  return Type(std::make_shared<const Parts>(std::move(parts)));
}

Type Type::array(const Type& element, size_t length) {
  Parts parts;
  parts.kind = Kind::array;
  parts.name = element.name();
  parts.name.insert(std::min(parts.name.find('['), parts.name.size()), fmt::format("[{}]", length));
  parts.length = length;
  parts.element = element;
  for (size_t i = 0; i < length; ++i) parts.append(element, fmt::format("[{}]", i));
  return Type(std::make_shared<const Parts>(std::move(parts)));
}

Type Type::structure(const std::string& name, const std::vector<std::pair<std::string, Type>>& fields,
                     const Packing* packing) {
  Parts parts;
  parts.kind = Kind::structure;
  parts.name = name;
  for (const auto& [field, type] : fields) {
    const size_t first_leaf = parts.leaves.size();
    const size_t offset = parts.append(
        type, "." + field, packing != nullptr ? std::optional(packing->offsets.at(parts.fields.size())) : std::nullopt);
    parts.fields.push_back({field, type, offset, first_leaf});
  }
  parts.pad_to(parts.alignment);
  if (packing != nullptr) {
    parts.size = packing->size;
    parts.alignment = 1;
  }
  return Type(std::make_shared<const Parts>(std::move(parts)));
}

std::optional<Type> Type::named(std::string_view name) {
  if (const std::optional<Scalar> scalar = scalar_named(name)) return Type(*scalar);
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const std::optional<Scalar> scalar = scalar_named(name.substr(0, digits));
  if (!scalar) return std::nullopt;
  for (size_t lanes = 2; lanes <= 16; ++lanes) {
    if (is_lane_count(lanes) && name.substr(digits) == std::to_string(lanes)) return vector(*scalar, lanes);
  }
  return std::nullopt;
}

std::optional<Type> Type::in_opencl_c(std::string_view name) {
  const std::optional<Type> type = named(name);
  return type && type->scalar() != Scalar::bf16 ? type : std::nullopt;
}

Type::Kind Type::kind() const { return parts_->kind; }
const std::string& Type::name() const { return parts_->name; }
size_t Type::size() const { return parts_->size; }
size_t Type::alignment() const { return parts_->alignment; }
const std::vector<Leaf>& Type::leaves() const { return parts_->leaves; }
size_t Type::length() const { return parts_->length; }
const Type& Type::element() const { return parts_->element.value(); }
const std::vector<Field>& Type::fields() const { return parts_->fields; }

Type Type::widened() const {
  if (is_numeric()) return vector(is_float(scalar()) ? Scalar::f64 : scalar(), length());
  if (kind() == Kind::array) return array(element().widened(), length());
  std::vector<std::pair<std::string, Type>> wide;
  for (const Field& field : fields()) wide.emplace_back(field.name, field.type.widened());
  return structure(name(), wide);
}

}  // namespace clrun
