#pragma once

#include <memory>
#include <span>

#include "data/sampler.hpp"
#include "device/memory.hpp"
#include "protocol/result.hpp"
#include "protocol/signature.hpp"

namespace clrun {

/// An ND-range. An empty `local` leaves it to the driver, and an empty `offset` is 0.
struct NdRange {
  Shape global, local, offset;
};

/// A kernel with the arguments that it has been given so far. Drivers crash on an argument of the wrong kind, so the
/// caller must have checked each against the signature.
class Kernel {
 public:
  struct Handle;
  explicit Kernel(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  /// Null gives a null pointer.
  void set_memory(size_t index, const Memory* memory);
  void set_value(size_t index, std::span<const std::byte> bytes);
  void set_local(size_t index, size_t bytes);
  void set_sampler(size_t index, const Sampler& sampler);

  [[nodiscard]] size_t largest_group() const;
  /// Its reqd_work_group_size; empty if it has none.
  [[nodiscard]] Shape required_group() const;
  /// The local memory that it needs with its present arguments.
  [[nodiscard]] size_t local_bytes() const;

  /// All but what only the build log tells.
  [[nodiscard]] Resources resources() const;

  /// Returns the seconds that the device took. `on_start` is called once the kernel runs.
  double launch(const NdRange& range, const std::function<void()>& on_start = nullptr);

  [[nodiscard]] Handle& handle() const { return *handle_; }

 private:
  std::shared_ptr<Handle> handle_;
};

/// What a Program is made of, and how.
struct ProgramInput {
  std::string text;
  std::string options;
  /// Whether to load what an earlier run built, and to keep what this one does.
  bool cache = false;
  /// A success then has a log too, and the driver is asked to say all that it can.
  bool keeps_log = false;
  /// Asked after a build, which is kept only if the files that the text includes have not changed meanwhile.
  std::function<bool()> is_current = [] { return true; };
};

class Program {
 public:
  /// A failure has Status::build_error and the driver's log.
  Program(Device& device, const ProgramInput& input);
  Program(Device& device, std::string text, std::string options, bool cache)
      : Program(device, {.text = std::move(text), .options = std::move(options), .cache = cache}) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  static bool is_cached(const Device& device, const std::string& text, const std::string& options);

  [[nodiscard]] const std::vector<Signature>& kernels() const { return kernels_; }
  Kernel kernel(const std::string& name);
  [[nodiscard]] const std::string& log() const { return log_; }
  /// As the driver gives it. NVIDIA's is PTX text.
  [[nodiscard]] std::string binary() const;

 private:
  bool load(std::string_view entry);
  void build(const std::string& text, const std::string& options);
  [[nodiscard]] std::string cache_entry() const;

  struct Handle;
  Device& device_;
  std::string options_;
  std::string log_;
  std::unique_ptr<Handle> handle_;
  std::vector<Signature> kernels_;
};

}  // namespace clrun
