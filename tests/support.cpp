#include "support.hpp"

#include <filesystem>

#include "check/check.hpp"
#include "core/base/files.hpp"
#include "expr/evaluate.hpp"
#include "job/cases.hpp"
#include "job/checked_job.hpp"
#include "job/data/initialise.hpp"
#include "job/read/reader.hpp"

namespace clrun::test {
namespace {

std::shared_ptr<const TextFile> file_of(const std::string& text) {
  return std::make_shared<const TextFile>("job.json", text);
}

}  // namespace

std::string unless_it_says(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return "";
  UNSCOPED_INFO("wanted: " << part << "\nin: " << text);
  return "missing";
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Job job_from(const std::string& text) {
  Job job = parse_job({file_of(text), {}, {}});
  CheckedJob(job, resolve_params(job, {})).check_case(resolve_params(job, {}));
  return job;
}

Host::Host(const std::string& buffers, const std::string& more, uint64_t seed)
    : job_(job_from(fmt::format(R"({{"code": "", "global": 1, {}{} "buffers": {{{}}}}})", more, more.empty() ? "" : ",",
                                buffers))),
      scope_(scope_of(job_, resolve_params(job_, {}))) {
  scope_.contents = [this](const std::string& name, Moment moment) {
    return contents_.at(moment == Moment::after && contents_.contains(name + "_after") ? name + "_after" : name);
  };
  for (const BufferSpec& buffer : job_.buffers) {
    contents_[buffer.name] = initialise(buffer, scope_, {seed}).contents;
    scope_.buffers.push_back(buffer.name);
  }
}

std::string Host::value(const std::string& expression) const {
  try {
    return join(evaluate_lanes(parse_expression(expression, {}), scope_), " ",
                [](const Number& number) { return number.text(); });
  } catch (const Error& error) {
    return error.what();
  }
}

std::vector<double> Host::values(const std::string& buffer) const {
  Contents& contents = *contents_.at(buffer);
  std::vector<double> all(contents.layout.values());
  for (size_t i = 0; i < all.size(); ++i) all[i] = contents.layout.read(contents.all(), i).as_real();
  return all;
}

CheckResult Host::check(const std::string& that, const std::string& more, const Shape& local) const {
  const Json json = parse_json(file_of(fmt::format(R"({{"that": "{}"{}{}}})", that, more.empty() ? "" : ",", more)));
  return run_check(
      read_checks(json)[0], scope_,
      {.items = {local.empty() ? Shape() : contents_.at("y")->layout.shape(), local}, .back_ends = back_ends});
}

void Host::compute(const std::string& buffer, const std::function<double(size_t)>& kernel) {
  const Array after(contents_.at(buffer)->layout);
  const Scalar type = after.layout.type().scalar();
  for (size_t i = 0; i < after.layout.values(); ++i)
    after.write(i, is_float(type) ? cell_of(kernel(i)) : static_cast<Cell>(kernel(i)));
  (contents_[buffer + "_after"] = kept_contents(buffer, after))->is_result = true;
}

TemporaryFolder::TemporaryFolder() : path(std::filesystem::temp_directory_path() / "clrun tést XXXXXX") {
  REQUIRE(mkdtemp(path.data()) != nullptr);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view bytes) const {
  std::string file = path + "/" + name;
  std::filesystem::create_directories(folder_of(file));
  write_file(file, {bytes});
  return file;
}

}  // namespace clrun::test
