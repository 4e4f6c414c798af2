"""Errors and findings point into the user's Python file."""

import re

import pytest
from conftest import python

START = """import clrun, numpy as np, textwrap
def call(source, **keys):
    args = {"x": np.float32([1, 2, 3, 4]), "y": clrun.Output(np.float32, 4)}
    print(clrun.run(source, args, **{"global_size": 4, "expect": "y[i] = x[i]"} | keys))
"""
HEAD = "kernel void k(global const float* x, global float* y) {"

# What is at fault follows the @.
SCRIPTS = {
    "triple quotes": f'call("""\n{HEAD}\n\n  y[0] = @nope;\n}}""")',
    "one of two alike": f'A = """{HEAD}\n  y[0] = 1 + nope;\n}}"""\nB = """{HEAD}\n  y[0] = 1 - @nope;\n}}"""\ncall(B)',
    "one line": f"é = 1; call('{HEAD} y[0] = @nope; }}')",
    "escaped line ends": f'call("{HEAD}\\n  printf(\\"\\\\n\\");\\n  y[0] = @nope;\\n}}")',
    "adjacent strings": f'call("{HEAD}\\n"\n     # why\n     "  y[0] = @nope;\\n"\n     "}}")',
    "raw": f'call(r"""{HEAD}\n  printf("a\\nb");\n  y[0] = @nope;\n}}""")',
    "continued": f'call("""\\\n{HEAD}\n  y[0] = @nope;\n}}""")',
    "dedent": f'call(textwrap.dedent("""\n    {HEAD}\n      y[0] = @nope;\n    }}"""))',
    "f-string": f'T = "float"\ncall(f"""{HEAD}{{\n  {{T}} v = x[0];\n  y[0] = @nope;\n}}}}""")',
    "joined": f'TOP = """\nfloat f(float v) {{\n  return @nope;\n}}\n"""\n'
              f'call(TOP + """\n{HEAD}\n  y[0] = f(x[0]);\n}}""")',
    "replaced": f'S = """{HEAD}\n  y[0] = @x[0];\n}}"""\ncall(S.replace("x[0]", "nope"))',
    "list": f'call("\\n".join(["{HEAD}",\n  "  y[0] = @nope;",\n  "}}"]))',
    "template": f'T = """{HEAD}\n  y[0] = @%s;\n}}"""\nU = """{HEAD}\n  y[0] = nope;\n}} """\ncall(T % "nope")',
    "finding": f'call("""{HEAD}\n  int i = get_global_id(0);\n  y[i] = @x[i + 1];\n}}""")',
    "expression": f'call("{HEAD} y[0] = 0; }}",\n     expect="y[i] = 2 * @nope[i]")',
    "keyword": f'clrun.check("{HEAD} }}",\n  global_size=@[1, 2, 3, 4])',
    "argument": f'clrun.check("{HEAD} }}", global_size=1, args={{\n  "x": np.ones(1, "f4"),\n  "y": "2 * @nope"}})',
}


def run_marked(save, text, name="use.py"):
    before = text[:text.index("@")].split("\n")
    return save(text.replace("@", ""), name), f"{name}:{len(before)}:{len(before[-1]) + 1}: "


@pytest.mark.parametrize("kind", SCRIPTS)
def test_a_message_has_the_line_and_the_column(kind, save):
    path, place = run_marked(save, START + SCRIPTS[kind])
    python(path.name, cwd=path.parent, code=None, says=place)


def test_a_source_of_another_module(save):
    path, place = run_marked(save, f'SOURCE = """{HEAD}\n  y[0] = @nope;\n}}"""', "kernels.py")
    python(save(START + "import kernels\ncall(kernels.SOURCE)", "use.py"), cwd=path.parent, says=place)


def test_a_source_that_is_in_no_python_file_has_its_own_lines(save):
    save(f"{HEAD}\n  int j = 0;\n  y[j] = nope;\n}}", "k.cl")
    path = save(START + f'OTHER = """{HEAD}\n  int i = get_global_id(0);\n  y[i] = x[i];\n}}"""\n'
                        'call(open("k.cl").read())', "use.py")
    assert re.search(r"<source of use.py:4>:3:10: .*nope", python(path.name, cwd=path.parent))


def test_headers_are_found_beside_the_python_file(save, tmp_path):
    save("#define COPY y[get_global_id(0)] = x[get_global_id(0)]", "copy.h")
    python(save(START + f"call('''#include \"copy.h\"\n{HEAD} COPY; }}''')", "use.py"), cwd=tmp_path, says="\npassed")
