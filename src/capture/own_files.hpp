#pragma once

#include "capture/kept_program.hpp"
#include "capture/repository.hpp"

namespace clrun {

/// A source as it can be put together from the repository's files, and copies of the rest.
struct OwnSource {
  std::vector<Repository::Piece> pieces;
  std::vector<spool::NamedText> other_headers;  ///< By their paths in the tree of the KeptSource.
  Strings folders;                              ///< Of the repository, to search.
  Strings files;                                ///< All of the repository's that it takes.
};

OwnSource own_source(const KeptSource& source, Repository& repository);
/// One that takes no file of the repository.
OwnSource copied_source(const KeptSource& source);

}  // namespace clrun
