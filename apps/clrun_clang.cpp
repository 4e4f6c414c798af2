// Reads OpenCL C for clrun: a Query from its first handle, and the Tree to standard output.

#include <cstdio>

#include "core/platform/descriptor.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/wire.hpp"
#include "source/reader/reader.hpp"

int main() {
  using namespace clrun;
  prepare_standard_streams();
  try {
    write_output(pack(tree::parse(unpack<tree::Query>(contents_of(Descriptor::inherited(0))))));
    return 0;
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\nclrun starts this program itself\n", error.what());
    return 2;
  }
}
