#include "worker/build/mutant_switch.hpp"

#include "core/protocol/request.hpp"

namespace clrun {
namespace {

// From the lowest bit: the launch's dimensions, the choice, and its own offset. PoCL 3.1 loses any bit above the 16th.
constexpr size_t choice_shift = 2;
constexpr size_t offset_shift = 10;
/// What stands for no mutant. 0 means all of them, so that a driver which loses the offset cannot make them survive.
constexpr size_t no_mutant = 255;

}  // namespace

std::string mutant_switch_preamble() {
  // OpenCL C 1.1 has no static functions, and no printf.
  return fmt::format(R"(#define CLRUN_OWN __attribute__((internal_linkage))
CLRUN_OWN uint clrun_choice(void) {{ return get_global_offset(2) >> {0} & {2}; }}
CLRUN_OWN bool clrun_chosen(uint clrun_n) {{ return (clrun_choice() == clrun_n) | (clrun_choice() == 0); }}
CLRUN_OWN uint clrun_work_dim(void) {{ return get_global_offset(2) & 3; }}
CLRUN_OWN size_t clrun_global_offset(uint clrun_d) {{ return get_global_offset(clrun_d) >> (clrun_d == 2 ? {1} : 0); }}
CLRUN_OWN size_t clrun_global_id(uint clrun_d) {{
  return get_global_id(clrun_d) - get_global_offset(clrun_d) + clrun_global_offset(clrun_d); }}
#if __OPENCL_C_VERSION__ >= 120
CLRUN_OWN int clrun_signal(void) {{ return printf("{3}\n"); }}
#endif
#undef printf
#define printf(...) 0
#define get_work_dim clrun_work_dim
#define get_global_id clrun_global_id
#define get_global_offset clrun_global_offset)",
                     choice_shift, offset_shift, no_mutant, MutantEdits::signal);
}

NdRange with_choice(NdRange range, size_t choice) {
  const size_t dimensions = range.global.size();
  range.global.resize(3, 1);
  range.local.resize(range.local.empty() ? 0 : 3, 1);
  range.offset.resize(3, 0);
  invariant(choice < no_mutant, "a build has no more mutants than can be chosen");
  range.offset[2] = range.offset[2] << offset_shift | (choice == 0 ? no_mutant : choice) << choice_shift | dimensions;
  return range;
}

}  // namespace clrun
