#include "source/text/build_log.hpp"
#include "source/text/c_text.hpp"
#include "source/text/defines.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

Source source_in(const TemporaryFolder& folder, const std::string& members) {
  const Job job = read_job(folder.write("job.json", fmt::format("{{{}}}", members)));
  return assemble_source(job.program, define_lines(job, job.program, {}), {*job.file, {""}});
}

std::string files_of(const Source& source) {
  return join(source.files, " ", [](const Source::File& file) { return file.name.substr(file.name.rfind('/') + 1); });
}

Source two_lines(const std::string& file) {
  Source source;
  source.lines = {{{file, 10}, "int a;"}, {{file, 11}, "int b = c;"}};
  return source;
}

}  // namespace

TEST_CASE("kernels that are not launched return at once, unless anything may call them") {
  const TemporaryFolder folder;
  const auto emptied = [&](const std::string& more) {
    folder.write("k.cl", "kernel void own() {\n}\nkernel void other() {\n}\nvoid helper() {\n}\n" + more);
    const Job job = read_job(folder.write("job.json", R"({"source": "k.cl"})"));
    const std::string text =
        assemble_source(job.program, "", {.job = *job.file, .kernels = {"own"}, .empties_other_kernels = true}).text;
    Strings names;
    for (const std::string name : {"own", "other", "helper", "third"}) {
      if (text.find(name + "() { return;") != std::string::npos ||
          text.find(name + "()\n#endif\n{ return;") != std::string::npos)
        names.push_back(name);
    }
    return join(names);
  };
  CHECK(emptied("__kernel void third() {  // a comment\n  int a;\n}") == "other, third");
  CHECK(emptied("kernel void third() { int a; }") == "other");
  CHECK(emptied("kernel void third() {\n#pragma OPENCL FP_CONTRACT OFF\n}") == "other");
  CHECK(emptied("#if A\nkernel void own()\n#else\nkernel void third()\n#endif\n{\n}") == "other");
  CHECK(emptied("#if A\nkernel void own()\n#else\nkernel void third() {\n#endif\n}") == "other");
  CHECK(emptied("void calls() { other(); }").empty());
  CHECK(emptied("#define other own").empty());
  CHECK(emptied("#define CALL(a, b) a##b()").empty());
}

TEST_CASE("every header that a macro may name is found") {
  const TemporaryFolder folder;
  for (const char* name : {"a.h", "b.h", "sub/c_1.h", "unused.h"}) folder.write(name, "");
  folder.write("defines.h", "#define LATE \"b.h\"");
  const auto found = [&](const std::string& text) {
    folder.write("k.cl", text);
    const Source source = source_in(folder, R"("source": "k.cl", "defines": {"N": 1}, "options": "-DPLACE=sub")");
    return files_of(source).substr(4) + (source.is_incomplete ? " and more" : "");
  };
  CHECK(found("#if A\n#define H \"a.h\"\n#else\n#define H <b.h>\n#endif\n#include H") == " a.h b.h");
  CHECK(found("#define S(x) #x\n#define T(x) S(x)\n#define P(a, b) a##b\n#define Q(...) P(__VA_ARGS__)\n"
              "#include T(PLACE/Q(c_, N).h)") == " c_1.h");
  CHECK(found("#include LATE\n#define D \"defines.h\"\n#include D") == " defines.h b.h");
  CHECK(found("# /* */ inc\\\nlude \\\n \"a.h\"\n// \\\n#include \"b.h\"\n/*\n#include \"b.h\"*/") == " a.h");
  CHECK(found("#error don't\n#if __has_include(<a.h>) || __has_include(\"no.h\")") == " a.h");
  CHECK(found("#ifdef EXTRA\n#include EXTRA\n#endif").empty());
  CHECK(found("#define S(x) #x\n#define T(x) S(x)\n#include T(v__OPENCL_VERSION__.h)") == " and more");
  CHECK(found("#define HAS(x) __has_include(x)\n#define TWICE(x) HAS(x)\n#if 1 && TWICE(<a.h>)") == " a.h");
  CHECK(found("#define HAS __has_include\n#if HAS(\"a.h\") || HAS(\"no.h\")") == " a.h");
  CHECK(found("#define A A A\n#include A") == " and more");
}

TEST_CASE("the types of a kernel's parameters are guessed through macros") {
  const TemporaryFolder folder;
  folder.write("k.cl",
               "typedef float real, row[4]; typedef struct { int a; } S; struct T { int b; }; typedef int unused;\n"
               "typedef sampler_t How;\n#define ENTRY __kernel\n#define MORE(t) global t* p, global S* s\n"
               "void helper(unused u) {}\nENTRY void k(MORE(row), struct T t, const real r, How h) {}");
  CHECK(join(source_in(folder, R"("source": "k.cl")").parameter_types, ", ", [](const TypeName& type) {
          return type.name + (type.kind == TypeName::Kind::sampler ? "!" : "");
        }) == "How!, S, real, row, struct T");
}

TEST_CASE("a source knows when a header has changed") {
  const TemporaryFolder folder;
  folder.write("a.h", "R\"(1)\"");
  const Source first = source_in(folder, R"("code": "#include <a.h>")");
  CHECK(first.is_current());
  folder.write("a.h", "R\"(2)\"");
  CHECK_FALSE(first.is_current());
  CHECK(source_in(folder, R"("code": "#include <a.h>")").digest_of_headers() != first.digest_of_headers());
}

TEST_CASE("each driver's log is put into the user's terms") {
  const auto translated = [&](const char* log) { return std::string(build_error(two_lines("k.cl"), {}, log).what()); };
  const std::string wanted = "k.cl:11:9: error: no c\n    int b = c;\n            ^";
  CHECK(translated("error: /home/a b/.cache/pocl/tempfile_X.cl:2:9: no c") == wanted);
  CHECK(translated("error: clrun-line-1:1:9: no c") == wanted);
  CHECK(translated("1:2:9: error: no c") == wanted);
  CHECK(translated("input.cl:2:9: error: no c") == wanted);
  CHECK(translated("<kernel>:2:9: error: no c\nint b = c;\n        ^") ==
        "k.cl:11:9: error: no c\nint b = c;\n        ^");
  CHECK(translated("In file included from input.cl:1:") == "In file included from k.cl:10:");
  CHECK(translated("opencl-c.h:2:9: note: here") == "opencl-c.h:2:9: note: here");
}

TEST_CASE("each error of a log is a finding, whatever its file is called") {
  const Error error = build_error(two_lines("a:1:2: b.cl"), {},
                                  "1:1:1: warning: w\n1:1:5: error: e\n1:2:1: note: n\n1:2:9: error: no c");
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
  for (const char* text :
       {"global int calls = 0;", "global int constraints [2];", "__global float table[4] = {1, 2}; void f() {}",
        "void f() {}\nint n;", "void f() { static global int n; }", "global struct { int a; } s;",
        "const global int* p;", "global int n __attribute__((aligned(8)));", "void f() { static int a[2] = {1, 2}; }",
        "#define V(n) global int n = 0;\nV(c)", "void f() { STATIC global int n; }"}) {
    CAPTURE(text);
    CHECK(may_keep_state(text));
  }
  for (const char* text :
       {"kernel void k(global int* y) { global int* p = y; }", "constant int a[2] = {1, 2};",
        "typedef struct { global int* p; } S; struct T { int a; }; enum E { a = 1 }; struct U;",
        "#define A \\\n int n;\n// global int m;\nstatic inline int f(int a);",
        "using namespace metal; struct P { int a; } __attribute__((packed));", "int t[4]; if (a) { b = 1; }",
        "const sampler_t s = 0; CONSTANT_AS int k = 1;", "void f() { static constant int a = 1; }"}) {
    CAPTURE(text);
    CHECK_FALSE(may_keep_state(text));
  }
}

}  // namespace clrun::test
