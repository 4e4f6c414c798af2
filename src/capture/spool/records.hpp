#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace clrun::spool {

struct NamedText {
  std::string name;
  std::string text;

  auto fields() { return std::tie(name, text); }
};

/// What a driver was given to build.
struct Program {
  enum class Form : uint8_t {
    source,
    spirv,
    binary,
    linked,    ///< From `parts`, all of which have sources.
    exported,  ///< No build: `text` is the binary that the one of `parts` has been asked for.
  };

  Form form = Form::source;
  std::string text;
  std::string options;
  std::string working_folder;
  std::vector<NamedText> headers;    ///< Those that are no files.
  std::vector<NamedText> constants;  ///< The bytes of specialisation constants, by id.
  std::vector<uint64_t> parts;

  auto fields() { return std::tie(form, text, options, working_folder, headers, constants, parts); }
};

/// A buffer, an image or a whole allocation of shared virtual memory.
struct Memory {
  enum class Kind : uint8_t { buffer, svm, image, image_array };

  Kind kind = Kind::buffer;
  bool may_be_read = true, may_be_written = true;
  bool is_unwritten = false;  ///< Its zeros are the layer's, and none of the program's.
  uint64_t bytes = 0;
  // Where it lies, to tell which overlap: in a buffer, or with no `parent` at an address of the host.
  uint64_t parent = 0, start = 0, end = 0;
  // Of an image.
  uint32_t order = 0, format = 0;
  uint32_t dimensions = 0;
  uint64_t width = 1, height = 1, depth = 1;  ///< The last that is used counts the images of an array.
};

struct Argument {
  enum class Kind : uint8_t { value, local, memory, sampler };

  Kind kind = Kind::value;
  std::string bytes;    ///< As they were given. A number may look like a handle by chance.
  uint64_t size = 0;    ///< Of local memory.
  uint64_t memory = 0;  ///< An index into the launch's.
  uint64_t offset = 0;  ///< In that.
  // Of a sampler.
  uint32_t normalized = 0, address = 0, filter = 0;

  auto fields() { return std::tie(kind, bytes, size, memory, offset, normalized, address, filter); }
};

struct Launch {
  uint64_t number = 0;
  uint64_t program = 0;
  uint64_t kernel_key = 0;  ///< That of its KernelTally.
  std::string kernel;
  std::string device, driver;
  std::vector<size_t> global, local, offset;
  std::vector<Argument> arguments;
  std::vector<Memory> memories;
  bool is_first_of_program = false;
  bool has_variables = false;  ///< At program scope, if the driver says so.
  std::string obstacle;        ///< Why it cannot be captured, if so.

  auto fields() {
    return std::tie(number, program, kernel_key, kernel, device, driver, global, local, offset, arguments, memories,
                    is_first_of_program, has_variables, obstacle);
  }
};

}  // namespace clrun::spool
