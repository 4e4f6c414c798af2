#include "capture/own_files.hpp"

#include "core/base/files.hpp"

namespace clrun {
namespace {

/// A build may have copied it to where the program has found it. Empty if the repository has none.
std::string own_header(const spool::NamedText& header, const std::string& origin, Repository& repository) {
  if (repository.has(origin)) return origin;
  const std::vector<Repository::Piece> pieces = repository.pieces_of(header.text);
  const bool is_alike = pieces.size() == 1 && pieces[0].file.ends_with(origin.substr(origin.rfind('/')));
  return is_alike ? pieces[0].file : "";
}

/// The folder from which the name that a header has in `folder` of the tree leads to its own file. Empty if none does.
std::string own_folder(const std::string& folder, const std::string& place, const std::string& own) {
  if (folder != "." && !place.starts_with(folder + "/")) return "";
  const std::string name = folder == "." ? "/" + place : place.substr(folder.size());
  return own.ends_with(name) ? own.substr(0, own.size() - name.size()) : "";
}

}  // namespace

OwnSource own_source(const KeptSource& source, Repository& repository) {
  OwnSource own{repository.pieces_of(source.text), {}, {}, {}};
  for (const Repository::Piece& piece : own.pieces) {
    if (!piece.file.empty()) add_once(own.files, piece.file);
  }
  if (own.files.empty()) own.pieces = {{source.text, ""}};

  Strings headers;
  for (size_t i = 0; i < source.headers.size(); ++i) {
    headers.push_back(own_header(source.headers[i], source.origins[i], repository));
    if (headers[i].empty()) own.other_headers.push_back(source.headers[i]);
    if (!headers[i].empty()) add_once(own.files, headers[i]);
  }
  Strings folders = source.folders;
  add_once(folders, ".");
  for (const std::string& folder : folders) {
    for (size_t i = 0; i < headers.size(); ++i)
      add_once(own.folders, own_folder(folder, source.headers[i].name, headers[i]));
  }
  std::erase(own.folders, "");
  return own;
}

OwnSource copied_source(const KeptSource& source) { return {{{source.text, ""}}, source.headers, {}, {}}; }

}  // namespace clrun
