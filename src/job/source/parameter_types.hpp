#pragma once

#include "job/source/headers.hpp"

namespace clrun {

/// A name that a program gives to a type.
struct TypeName {
  std::string name;        ///< "real", or "struct Body"
  bool is_opaque = false;  ///< An image or a sampler.
};

/// "typedef read_only image2d_t Picture;"
struct OpaqueTypedef {
  size_t text;  ///< Its index in the HeaderSearch.
  size_t end;   ///< The offset after it there.
  std::string name;
  std::string meaning;
};

/// The typedefs and struct tags of all branches of a program.
class DeclaredTypes {
 public:
  explicit DeclaredTypes(const HeaderSearch& program);

  /// Those that the parameters of `kernels` seem to have; an empty name stands for any kernel. It is a guess, made so
  /// that the first build can already tell what they are.
  [[nodiscard]] std::vector<TypeName> of_parameters(const Strings& kernels) const;

  std::vector<OpaqueTypedef> opaque;

 private:
  void add_typedef(size_t text, size_t first);
  [[nodiscard]] bool may_be_opaque(const std::string& word) const;

  const HeaderSearch& program_;
  std::set<std::string> names_;
};

}  // namespace clrun
