#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/data/scalar.hpp"

namespace clrun {

/// One scalar inside an element.
struct Leaf {
  Scalar scalar;
  size_t offset;
  std::string path;  ///< As written after a subscript: ".pos.x", ".near[3]", or empty for a scalar element.
};

struct Field;

/// Where the fields of a packed struct lie.
struct Packing {
  std::vector<size_t> offsets;
  size_t size = 0;
};

/// An element type with the layout that OpenCL C gives it. Cheap to copy.
class Type {
 public:
  enum class Kind { scalar, vector, array, structure };

  Type() : Type(Scalar::f32) {}
  explicit Type(Scalar scalar);
  /// One lane gives the scalar itself.
  static Type vector(Scalar scalar, size_t lanes);
  static Type array(const Type& element, size_t length);
  static Type structure(const std::string& name, const std::vector<std::pair<std::string, Type>>& fields,
                        const Packing* packing = nullptr);
  /// A scalar or vector type by its OpenCL name.
  static std::optional<Type> named(std::string_view name);
  /// The same, less the storage types, whose names a program is free to use.
  static std::optional<Type> in_opencl_c(std::string_view name);

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] size_t size() const;
  [[nodiscard]] size_t alignment() const;
  [[nodiscard]] const std::vector<Leaf>& leaves() const;
  /// Lanes of a vector, or the length of an array.
  [[nodiscard]] size_t length() const;
  /// What a vector or an array holds.
  [[nodiscard]] const Type& element() const;
  [[nodiscard]] const std::vector<Field>& fields() const;

  [[nodiscard]] bool is_numeric() const { return kind() == Kind::scalar || kind() == Kind::vector; }
  /// The scalar of a numeric type.
  [[nodiscard]] Scalar scalar() const { return leaves().front().scalar; }
  /// The same structure with double in place of every float.
  [[nodiscard]] Type widened() const;

 private:
  struct Parts;
  explicit Type(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

struct Field {
  std::string name;
  Type type;
  size_t offset;
  size_t first_leaf;
};

bool is_lane_count(size_t lanes);

}  // namespace clrun
