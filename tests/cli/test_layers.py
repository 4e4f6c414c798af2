"""The check that keeps each layer to the includes that it may have."""

import pytest
from conftest import ROOT, clrun


@pytest.mark.parametrize("include, says", [
    ('"base/text.hpp"', ""), ('"low/first/a.hpp"', ""), ("<vector>", ""), ("<png.h>", ""),
    ('"low/top.hpp"', "later stage"),
    ('"run/worker.hpp"', "low may not use"), ('"low/third/c.hpp"', "later stage"), ("<unistd.h>", "not among"),
    ('"../../run/worker.hpp"', "must name its headers"),
])
def test_an_include(save, include, says):
    layers = save(f"#include {include}\n", "low/second/b.cpp").parents[2]
    output = clrun("-DLAYER=low", "-DFILES=low/second/b.cpp", "-DUSES=base", "-DSTAGES=first;second;third",
                   "-DHEADERS=png.h", "-P", ROOT / "src/cmake/check-includes.cmake", program=["cmake"], cwd=layers,
                   code=int(bool(says)))
    assert says in " ".join(output.split())
