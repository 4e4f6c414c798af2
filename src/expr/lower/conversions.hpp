#pragma once

#include "expr/lower/arithmetic.hpp"

namespace clrun {

/// as_uint(x): the same bits as another type of the same size.
Lane reinterpret(Arithmetic& math, const Lane& x, Scalar to);

/// as_uchar4(x): the bits of `x` in other lanes. Nothing if the two differ in size or have lanes alike.
std::optional<Lanes> repack(Arithmetic& math, const Lanes& x, const Type& to);

/// convert_uchar_sat_rte(x), where `modes` is "_sat_rte".
Lane convert(Arithmetic& math, Lane x, Scalar to, std::string_view modes);

}  // namespace clrun
