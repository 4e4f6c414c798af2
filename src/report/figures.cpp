#include "report/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/hash.hpp"
#include "core/data/png.hpp"
#include "report/chart.hpp"
#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

std::string figure(const std::string& content, std::string_view caption) {
  return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", content, markup_escaped(caption));
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t i = 0; i < bytes.size(); i += 3) {
    uint32_t group = 0;
    for (size_t j = i; j < i + 3; ++j) group = group << 8U | (j < bytes.size() ? static_cast<uint8_t>(bytes[j]) : 0U);
    for (size_t j = 0; j < 4; ++j) text += i + j <= bytes.size() ? digits[group >> (18 - 6 * j) & 63U] : '=';
  }
  return text;
}

std::string image(const Picture& picture, const std::vector<uint8_t>& pixels, std::string_view caption) {
  const std::string png = format_png(Layout(Type::vector(Scalar::u8, 4), {picture.height, picture.width}),
                                     reinterpret_cast<const std::byte*>(pixels.data()))
                              .bytes;
  const size_t zoom = std::max<size_t>(1, 200 / std::max(picture.width, picture.height));
  return figure(fmt::format(R"(<img width="{}" alt="{}" src="data:image/png;base64,{}">)", zoom * picture.width,
                            caption, base64(png)),
                caption);
}

/// Whether pixels that are near each other are hardly more alike than any two, as in what is made of random data.
bool is_noise(const Picture& picture) {
  // A blur makes neighbours alike.
  const size_t near = std::max<size_t>(1, std::min(picture.width, picture.height) / 16);
  const size_t count = picture.width * picture.height;
  const auto usual_difference = [&](const auto& other_of) {
    double sum = 0;
    for (size_t at = 0; at < 4 * count; ++at)
      sum += std::abs(picture.pixels[at] - picture.pixels[4 * (other_of(at / 4) % count) + at % 4]);
    return sum;
  };
  const double across = usual_difference([&](size_t at) { return at + near; });
  const double down = usual_difference([&](size_t at) { return at + near * picture.width; });
  return std::max(across, down) >= 0.7 * usual_difference([](size_t at) { return mix(at, 1); });
}

std::string plain_number(double value) { return fmt::format("{:g}", value); }

std::string roofline(const std::vector<const Result*>& results) {
  const Ceiling& ceiling = results[0]->bench.ceiling;
  const double peak = ceiling.flops_per_second / 1e9;
  const double ridge = ceiling.flops_per_second / ceiling.bytes_per_second;
  const auto point = [](const BenchResult& bench) {
    return std::pair{bench.flops / bench.bytes, bench.flops / bench.timing.median / 1e9};
  };
  std::vector<double> intensities{ridge / 16, ridge * 8};
  std::vector<double> rates{peak};
  for (const Result* result : results) {
    intensities.push_back(point(result->bench).first);
    rates.push_back(point(result->bench).second);
  }
  const auto [least, most] = std::ranges::minmax(intensities);
  rates.push_back(peak * least / ridge);
  Chart chart(Chart::axis_for("FLOP per byte", least, most, true, plain_number),
              Chart::axis_for("GFLOP/s", std::ranges::min(rates), std::ranges::max(rates), true, plain_number));
  chart.line({{least, peak * least / ridge}, {ridge, peak}, {most, peak}}, "roof");
  for (const Result* result : results) {
    const auto [intensity, rate] = point(result->bench);
    chart.dot(intensity, rate, "best", fmt::format("{}: {:.4g} GFLOP/s", case_name(*result), rate));
  }
  return figure(chart.svg(), fmt::format("{}: {:.4g} GB/s and {:.0f} GFLOP/s at best", results[0]->device,
                                         ceiling.bytes_per_second / 1e9, peak));
}

std::string landscape(const Tuning& tuning, const std::vector<const Variant*>& timed, size_t param) {
  Strings values;
  for (const Variant* variant : timed) {
    add_once(values, variant->params[param].value);
  }
  std::ranges::stable_sort(values, {}, [](const std::string& value) { return std::atof(value.c_str()); });
  Chart::Axis across{timed[0]->params[param].name, -0.5, static_cast<double>(values.size()) - 0.5, false, {}};
  for (size_t i = 0; i < values.size(); i += 1 + values.size() / 10) across.ticks.emplace_back(i, values[i]);
  const auto [fastest, slowest] =
      std::ranges::minmax(timed, {}, [](const Variant* variant) { return variant->timing.median; });
  Chart chart(across, Chart::axis_for("", fastest->timing.median, slowest->timing.median, true, seconds_text));
  for (const bool best : {false, true}) {
    for (size_t i = 0; i < timed.size(); ++i) {
      const Variant& variant = *timed[i];
      // Dots of one value are spread a little, so that they do not hide each other.
      const double place =
          static_cast<double>(std::ranges::find(values, variant.params[param].value) - values.begin()) +
          0.5 * (std::fmod(0.618 * static_cast<double>(i), 1) - 0.5);
      if ((variant.params == tuning.params) == best)
        chart.dot(place, variant.timing.median, best ? "best" : "dot",
                  settings_text(variant.params) + ": " + seconds_text(variant.timing.median));
    }
  }
  return figure(chart.svg(), "time by " + across.title);
}

}  // namespace

std::string picture_figures(const Picture& picture) {
  if (picture.pixels.empty()) return "";
  const std::string result = is_noise(picture) ? "" : image(picture, picture.pixels, "the result");
  if (std::ranges::count(picture.wrong, 0) == std::ssize(picture.wrong)) return result;
  std::vector<uint8_t> marked;
  for (const uint8_t wrong : picture.wrong) {
    const auto rest = static_cast<uint8_t>(wrong == 0 ? 228 : 130 - wrong / 2);
    marked.insert(marked.end(), {228, rest, rest, 255});
  }
  return result + image(picture, marked, "where it is wrong");
}

std::string distribution_figure(const Timing& timing) {
  if (timing.quantiles.size() < 2 || timing.minimum <= 0) return "";
  Chart chart(
      Chart::axis_for("time", timing.minimum, timing.quantiles.back(), true, seconds_text),
      {"samples at least as fast", 0, 1, false, {{0, "0%"}, {0.25, "25%"}, {0.5, "50%"}, {0.75, "75%"}, {1, "100%"}}});
  std::vector<std::pair<double, double>> points;
  for (const double seconds : timing.quantiles)
    points.emplace_back(seconds, static_cast<double>(points.size()) / static_cast<double>(timing.quantiles.size() - 1));
  chart.line(points, "curve");
  chart.dot(timing.median, 0.5, "best", "median " + seconds_text(timing.median));
  return figure(chart.svg(), timing_summary(timing));
}

std::string roofline_figures(const std::vector<Result>& results) {
  std::map<std::string, std::vector<const Result*>> by_device;
  for (const Result& result : results) {
    const BenchResult& bench = result.bench;
    if (bench.bytes > 0 && bench.flops > 0 && bench.timing.median > 0 && bench.ceiling.bytes_per_second > 0)
      by_device[result.device].push_back(&result);
  }
  return join(by_device, "", [](const auto& device) { return roofline(device.second); });
}

std::string landscape_figures(const Tuning& tuning) {
  std::vector<const Variant*> timed;
  for (const Variant& variant : tuning.variants) {
    if (has_succeeded(variant.status) && variant.timing.median > 0 && variant.params.size() == tuning.params.size())
      timed.push_back(&variant);
  }
  std::string figures;
  for (size_t param = 0; param < tuning.params.size() && !timed.empty(); ++param)
    figures += landscape(tuning, timed, param);
  return figures;
}

}  // namespace clrun
