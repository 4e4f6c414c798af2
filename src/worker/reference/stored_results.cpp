#include "worker/reference/stored_results.hpp"

namespace clrun {
namespace {

class StoredResults : public ExternalReference {
 public:
  StoredResults(const reference::Files& form, const Location& where)
      : ExternalReference(join(form.stored, ", ", [](const reference::Files::Stored& each) { return each.file.path; }),
                          where),
        form_(form) {
    for (const reference::Files::Stored& stored : form.stored) files.push_back(stored.file.path);
  }

  std::string prepare(const ReferenceInput& /*input*/) override {
    return join(form_.stored, "\n", [](const reference::Files::Stored& each) { return each.file.part; });
  }

  ReferenceOutputs answer(const ReferenceInput& input) override {
    ReferenceOutputs answers;
    for (const reference::Files::Stored& stored : form_.stored) {
      const Buffer& buffer = input.buffers[stored.name];
      const Layout& layout = buffer.layout();
      // --save writes the marker where a kernel wrote nothing. An integer that equals it is taken for a value.
      const bool may_have_gaps = !start_of(buffer) && layout.type().is_numeric() && is_float(layout.type().scalar());
      answers.push_back({stored.name, read_data(stored.file, layout.type(), layout.shape()).pages.shared(),
                         may_have_gaps ? std::optional(poison_element(layout.type(), Marker::first)) : std::nullopt});
    }
    return answers;
  }

  [[nodiscard]] bool computes() const override { return false; }

 private:
  const reference::Files& form_;
};

}  // namespace

std::unique_ptr<ExternalReference> stored_results(const reference::Files& files, const Location& location) {
  return std::make_unique<StoredResults>(files, location);
}

}  // namespace clrun
