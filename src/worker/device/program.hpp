#pragma once

#include <map>

#include "core/protocol/signature.hpp"
#include "worker/device/kernel.hpp"

namespace clrun {

/// What a Program is made of, and how.
struct ProgramInput {
  enum class Form : uint8_t { source, spirv, binary };
  struct Unit {
    std::string text;
    std::string options;
  };

  std::string text;
  std::string options;
  Form form = Form::source;
  /// The bytes of a SPIR-V module's specialisation constants, by id.
  std::map<uint32_t, std::string> constants = {};
  /// Sources to compile by themselves and link with it. `options` must change with them, for the cache's sake.
  std::vector<Unit> linked = {};
  /// Whether to load what an earlier run built, and to let keep() store what this one does.
  bool cache = false;
  /// The driver is then asked to say all that it can in the log.
  bool is_verbose = false;
};

class Program {
 public:
  /// A failure has Status::build_error and the driver's log.
  Program(Device& device, const ProgramInput& input);
  /// It is kept at once.
  Program(Device& device, std::string text, std::string options, bool cache)
      : Program(device, {.text = std::move(text), .options = std::move(options), .cache = cache}) {
    keep();
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  static bool is_cached(const Device& device, const std::string& text, const std::string& options);

  /// Stores it for later commands, now or as a chore of the device.
  void keep();

  [[nodiscard]] const std::vector<Signature>& kernels() const { return kernels_; }
  Kernel kernel(const std::string& name);
  [[nodiscard]] const std::string& log() const { return log_; }
  /// As the driver gives it. NVIDIA's is PTX text.
  [[nodiscard]] std::string binary() const;

 private:
  bool load(std::string_view entry);
  void build(const ProgramInput& input, const std::string& options);

  struct Handle;
  Device& device_;
  std::string options_;
  std::string key_;  ///< In the cache; empty if it is not to be kept.
  std::string log_;
  std::unique_ptr<Handle> handle_;
  std::vector<Signature> kernels_;
  Strings drivers_names_;  ///< Of those; see as_written().
};

/// A Program that is being built while its owner does other work.
class PendingProgram {
 public:
  PendingProgram(Device& device, ProgramInput input);

  PendingProgram(const PendingProgram&) = delete;
  PendingProgram& operator=(const PendingProgram&) = delete;
  /// The build may be reading files that its owner has lent.
  ~PendingProgram() { build_.wait(); }

  /// Waits for it, and throws what its constructor has. Only once.
  std::unique_ptr<Program> take();

  const bool is_cached;

 private:
  std::future<std::unique_ptr<Program>> program_;
  std::shared_future<void> build_;
};

}  // namespace clrun
