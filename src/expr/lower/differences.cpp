#include "expr/lower/differences.hpp"

#include <algorithm>

namespace clrun {
namespace {

/// Whether shifting an int may give something else in 64 bits than in 32.
bool may_shift_out(std::string_view shift, const Lane& value, const Lane& count) {
  if (value.type > Scalar::i32 || count.node->real) return false;
  if (!count.node->range.within(0, 31)) return true;
  const Cell room = INT32_MAX >> count.node->range.high;
  return shift == "<<" && !value.node->range.within(-room - 1, room);
}

}  // namespace

void note_differences(std::string_view operation, const std::vector<Lanes>& operands, Strings& notes) {
  const auto note = [&](const char* text) {
    if (!contains(notes, text)) notes.emplace_back(text);
  };
  const auto is_vector_test = [](const Lanes& x) { return x.size() > 1 && x[0].tested; };
  const auto is_narrow_vector = [](const Lanes& x) { return x.size() > 1 && x[0].type < Scalar::i32; };
  const bool joins_tests = operands.size() == 2 && contains({"&", "|", "^", "==", "!="}, operation) &&
                           operands[0][0].tested && operands[1][0].tested;

  if (std::ranges::any_of(operands, is_vector_test) && !joins_tests && operation != "!" && operation != "?")
    note("a comparison of vectors gives 1 in a reference, where OpenCL C gives -1; write -(a < b) for that");
  if (operation == "?" && operands[0].size() > 1 && !operands[0][0].tested)
    note("c ? a : b goes by c != 0 in a reference, where OpenCL C takes a lane's top bit; select(b, a, c) does that");
  if (contains({"+", "-", "*", "<<", ">>", "~"}, operation) && std::ranges::any_of(operands, is_narrow_vector))
    note("lanes of 8 or 16 bits are widened in a reference, where OpenCL C wraps them; write convert_uchar4(a + b)");
  if ((operation == "<<" || operation == ">>") && may_shift_out(operation, operands[0][0], operands[1][0]))
    note("an int is shifted as a long in a reference, where OpenCL C keeps 32 bits; write int(a << (n & 31))");
}

}  // namespace clrun
