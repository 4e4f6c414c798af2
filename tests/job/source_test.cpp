#include "job/source/source.hpp"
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
  const Location at{std::make_shared<const TextFile>(TextFile{"", source.text}), source.text.find(text)};
  return source.place_of(at.line(), at.column()).substr(folder.path.size() + 1);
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
  const std::string wanted = "k.cl:11:9: error: no c\n    int b = c;\n            ^";
  CHECK(source.translate_log("error: /home/a b/.cache/pocl/tempfile_X.cl:2:9: no c") == wanted);
  CHECK(source.translate_log("1:2:9: error: no c") == wanted);
  CHECK(source.translate_log("input.cl:2:9: error: no c") == wanted);
  CHECK(source.translate_log("<kernel>:2:9: error: no c\nint b = c;\n        ^") ==
        "k.cl:11:9: error: no c\nint b = c;\n        ^");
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
