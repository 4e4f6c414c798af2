#include <algorithm>

#include "check/diagnose/diagnose.hpp"
#include "check/tolerance/sums.hpp"
#include "core/base/parallel.hpp"

namespace clrun {
namespace {

/// Beyond this part of a value, or of a typical one, an error is no near miss. Long sums and halves get more.
constexpr double nearest_miss = 1e-3;
constexpr double nearest_coarse_miss = 0.02;
/// A tolerance that is suggested is this many times what these values need, since other seeds will need more.
constexpr double margin = 3;

/// The most that is suggested, in units of roundoff, unless a long sum explains more.
constexpr double most_units_offered = 1000;

/// The largest errors of all values, right ones too, since a stated tolerance holds for them as well.
struct Errors {
  double relative = 0;  ///< As a part of the value.
  double scaled = 0;    ///< As a part of the value and a typical one together.
  double absolute = 0;

  void add(const Errors& other) {
    relative = std::max(relative, other.relative);
    scaled = std::max(scaled, other.scaled);
    absolute = std::max(absolute, other.absolute);
  }
};

Errors largest_errors(Failure& failure) {
  const PreparedCheck& subject = failure.subject;
  const Claim& claim = subject.claim;
  Graph& graph = failure.graph();
  Refs outputs;
  for (const Sides& sides : subject.reference.lanes) {
    const Ref error =
        graph.apply("$distance", {graph.to_real(sides.got, sides.type), graph.to_real(sides.want, sides.type)});
    outputs.insert(outputs.end(),
                   {graph.select(claim.where, error, graph.real(0)), graph.to_real(sides.want, sides.type)});
  }
  Interpreter interpreter = subject.evaluator.compile(claim.space, outputs, Faults::ignore);
  std::vector<Errors> parts(thread_count());
  constexpr size_t batch = size_t{1} << 20;
  for (size_t first = 0; first < claim.space.size(); first += batch) {
    const size_t count = std::min(batch, claim.space.size() - first);
    if (claim.streams) claim.target->contents->focus(first, count);
    interpreter.run(first, first + count, [&](const Block& block) {
      Errors errors;
      for (size_t lane = 0; lane < failure.lanes(); ++lane) {
        const Cell* distances = block[2 * lane];
        const Cell* wants = block[2 * lane + 1];
        for (size_t i = 0; i < block.count; ++i) {
          const double error = real_of(distances[i]);
          const double size = std::fabs(real_of(wants[i]));
          if (error > 0) errors.add({error / size, error / (size + failure.tolerance(lane).typical), error});
        }
      }
      parts[block.thread].add(errors);
    });
  }
  for (const Errors& part : parts) parts[0].add(part);
  return parts[0];
}

/// With the margin, and rounded up to one digit.
std::string suggested(double needed) {
  const double unit = std::pow(10, std::floor(std::log10(margin * needed)));
  return fmt::format("{:.1g}", std::ceil(margin * needed / unit) * unit);
}

}  // namespace

std::string diagnose_near_miss(Failure& failure, const WrongValues& samples) {
  const Reference& reference = failure.subject.reference;
  if (failure.findings.unwritten > 0 || samples.empty() || !is_float(samples[0].second.got.type)) return "";
  const double unit = unit_of(std::min(reference.behaviour.format, samples[0].second.got.type));
  const double leaning_sum = most_terms(failure.claim) * unit;
  const double limit = std::clamp(std::max(16 * unit, leaning_sum), nearest_miss, nearest_coarse_miss);

  // Rounding is a little everywhere. If only some values miss, they miss by little.
  size_t barely = 0;
  for (const auto& [value, sample] : samples) {
    const double scale = failure.tolerance(value % failure.lanes()).scale(sample.want.cell);
    const double error = std::fabs(sample.got.as_real() - sample.want.as_real());
    if (!(error <= limit * scale)) return "";
    barely += error <= 4 * std::max(sample.high - sample.low, 4 * unit * scale) ? 1U : 0U;
  }
  if (2 * failure.findings.wrong < failure.findings.compared && 2 * barely < samples.size()) return "";
  const Errors errors = largest_errors(failure);
  if (errors.scaled > limit || errors.scaled == 0) return "";

  double typical = 0;
  for (size_t lane = 0; lane < failure.lanes(); ++lane) typical = std::max(typical, failure.tolerance(lane).typical);
  // Where terms cancel, small values have errors as large as the others', and no "rel" holds for the next seed.
  std::string tolerance = fmt::format(R"("rel": {})", suggested(errors.relative));
  if (errors.relative > 16 * errors.scaled) {
    tolerance =
        errors.absolute <= 8 * errors.scaled * typical
            ? fmt::format(R"("abs": {})", suggested(errors.absolute))
            : fmt::format(R"("abs": {} with "rel": {})", suggested(errors.scaled * typical), suggested(errors.scaled));
  }
  // A tolerance far beyond rounding would hide a fault, and the errors that it is for are more likely one.
  const double offered = margin * (errors.relative > 16 * errors.scaled ? errors.scaled : errors.relative);
  if (offered > std::max(most_units_offered * unit, margin * leaning_sum)) return "";
  return fmt::format("a near miss: if the difference is meant, {} would pass", tolerance);
}

}  // namespace clrun
