#include "source/text/ptx.hpp"

#include "support.hpp"

namespace clrun {

TEST_CASE("the local variables of a kernel are added up from its PTX") {
  const std::string ptx = R"(
// k_$_t has been demoted
.entry k(
  .param .u64 .ptr .shared .align 4 k_param_0
)
{
  .shared .align 16 .b8 k_$_t[4096];
  .shared .align 4 .u32 k_$_f;
  .shared .align 8 .u8 k_$_s_$_0;
  .shared .align 8 .f64 k_$_s_$_1;
  st.shared.u32 [k_$_f], %r1;
}
.entry k_2()
{
  .shared .align 4 .b8 k_2_$_q[256];
})";
  CHECK(local_bytes_in_ptx(ptx, "k") == 4096 + 4 + 1 + 8);
  CHECK(local_bytes_in_ptx(ptx, "k_2") == 256);
}

}  // namespace clrun
