#include "job/source/source.hpp"
#include "job/source/build_log.hpp"
#include "job/source/c_text.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

Source source_in(const TemporaryFolder& folder, const std::string& members) {
  const Job job = read_job(folder.write("job.json", fmt::format("{{{}}}", members)));
  return assemble_source(job.program, "", job.file->path);
}

/// The user's place for the first character of `text`, without the folder.
std::string place_of(const Source& source, const TemporaryFolder& folder, const std::string& text) {
  const Location at{std::make_shared<const TextFile>("", source.text), source.text.find(text)};
  return source.place_of(at.place().line, at.place().column).text().substr(folder.path.size() + 1);
}

}  // namespace

TEST_CASE("lines keep their places through includes, raw strings and code") {
  const TemporaryFolder folder;
  folder.write("a.cl",
               "\xEF\xBB\xBF// \"R\"(\r\nconst char* text = R\"cl(\r\n#include \"b.h\" /* a\r\n#include \"no.h\" "
               "*/\r\n  first\r\n)cl\";\r\n");
  folder.write("my headers/b.h", "#pragma once\n#include \"b.h\"\n second");
  const Source source =
      source_in(folder, "\"source\": \"a.cl\", \"include\": \"my headers\",\n\"code\": [\"\", \"x\\nthird\"]");
  CHECK(place_of(source, folder, "first") == "a.cl:5:3");
  CHECK(place_of(source, folder, "second") == "my headers/b.h:3:2");
  CHECK(place_of(source, folder, "third") == "job.json:2:18");
  CHECK(source.text.find("const char") == std::string::npos);
  CHECK(source.text.find("#error") == std::string::npos);
  CHECK_SAYS(source_in(folder, R"("code": "#include <gone.h>")").text, "#error \"gone.h was not found");
}

TEST_CASE("each driver's log is put into the user's terms") {
  const Source source{"int a;\nint b = c;\n", {{0, 10}, {0, 11}}, {"k.cl"}};
  const auto translated = [&](const char* log) { return std::string(build_error(source, log).what()); };
  const std::string wanted = "k.cl:11:9: error: no c\n    int b = c;\n            ^";
  CHECK(translated("error: /home/a b/.cache/pocl/tempfile_X.cl:2:9: no c") == wanted);
  CHECK(translated("1:2:9: error: no c") == wanted);
  CHECK(translated("input.cl:2:9: error: no c") == wanted);
  CHECK(translated("<kernel>:2:9: error: no c\nint b = c;\n        ^") ==
        "k.cl:11:9: error: no c\nint b = c;\n        ^");
}

TEST_CASE("each error of a log is a finding, whatever its file is called") {
  const Source source{"int a;\nint b = c;\n", {{0, 10}, {0, 11}}, {"a:1:2: b.cl"}};
  const Error error = build_error(source, "1:1:1: warning: w\n1:1:5: error: e\n1:2:1: note: n\n1:2:9: error: no c");
  REQUIRE(error.findings().size() == 2);
  CHECK(error.findings()[0].place == FilePlace{"a:1:2: b.cl", 10, 5});
  CHECK_SAYS(error.findings()[0].text, "note: n");
  CHECK(error.findings()[1].place == FilePlace{"a:1:2: b.cl", 11, 9});
}

TEST_CASE("a place is the same however far into a file it lies") {
  std::string text;
  for (size_t line = 0; line < 60; ++line) text += std::string(line * line, 'a') + "é\n";
  const TextFile file("f", text);
  FilePlace wanted{"f"};
  for (size_t offset = 0; offset < text.size(); offset += text[offset] == '\xC3' ? 2U : 1U) {
    if (file.place_at(offset) != wanted) FAIL(offset);
    wanted = text[offset] == '\n' ? FilePlace{"f", wanted.line + 1} : FilePlace{"f", wanted.line, wanted.column + 1};
  }
  CHECK(file.place_at(text.size()) == FilePlace{"f", 61, 1});
}

TEST_CASE("variables that outlast a launch are noticed") {
  for (const char* text : {"global int calls = 0;", "global int constraints [2];",
                           "__global float table[4] = {1, 2}; void f() {}", "void f() {}\nint n;",
                           "void f() { static global int n; }", "global struct { int a; } s;", "const global int* p;",
                           "global int n __attribute__((aligned(8)));", "void f() { static int a[2] = {1, 2}; }"}) {
    CAPTURE(text);
    CHECK(may_keep_state(text));
  }
  for (const char* text :
       {"kernel void k(global int* y) { global int* p = y; }", "constant int a[2] = {1, 2};",
        "typedef struct { global int* p; } S; struct T { int a; }; enum E { a = 1 }; struct U;",
        "#define A \\\n global int n;\n// global int m;\nstatic inline int f(int a);",
        "const sampler_t s = 0; CONSTANT_AS int k = 1;", "void f() { static constant int a = 1; }"}) {
    CAPTURE(text);
    CHECK_FALSE(may_keep_state(text));
  }
}

}  // namespace clrun::test
