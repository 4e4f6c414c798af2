#pragma once

#include "check/tolerance/facts.hpp"
#include "check/tolerance/precision.hpp"

namespace clrun {

/// What is known about the kernel behind a claim. It makes no nodes, so it may outlive a Graph::Scratch.
struct KernelModel {
  Precision precision;
  Facts facts;
};

}  // namespace clrun
