#pragma once

#include "worker/reference/external_reference.hpp"
#include "worker/reference/other_side.hpp"

namespace clrun {

/// Kernels as a reference. They are run beside the case's own, on buffers of their own.
class KernelReference : public ExternalReference {
 public:
  KernelReference(std::string words, Location where, Setup own, OtherSide other)
      : ExternalReference(std::move(words), std::move(where)), own_(std::move(own)), other_(std::move(other)) {}

  std::string prepare(const ReferenceInput& input) override;
  ReferenceOutputs answer(const ReferenceInput& input) override;
  [[nodiscard]] bool takes_doubles() const override { return true; }
  [[nodiscard]] bool is_unchanged() const override { return other_.revision && !other_.revision->differs(); }

  [[nodiscard]] Setup setup() const { return other_.setup(own_); }

 private:
  Setup own_;
  OtherSide other_;
};

/// Those that the steps of a job have changed.
ReferenceOutputs results_in(Buffers& buffers);

}  // namespace clrun
