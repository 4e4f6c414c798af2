#pragma once

#include "source/text/headers.hpp"

namespace clrun {

/// A name that a program gives to a type.
struct TypeName {
  enum class Kind : uint8_t { data, image, sampler };

  std::string name;  ///< "real", or "struct Body"
  Kind kind = Kind::data;
};

/// The typedefs and struct tags of all branches of a program.
class DeclaredTypes {
 public:
  explicit DeclaredTypes(const HeaderSearch& program);

  /// Those that the parameters of `kernels` seem to have; an empty name stands for any kernel. It is a guess, made so
  /// that the first build can already tell what they are.
  [[nodiscard]] std::vector<TypeName> of_parameters(const Strings& kernels) const;

 private:
  void add_typedef(const CTokens& code, size_t first);
  [[nodiscard]] TypeName::Kind kind_behind(const std::string& word) const;

  const HeaderSearch& program_;
  std::map<std::string, TypeName::Kind> names_;
};

}  // namespace clrun
