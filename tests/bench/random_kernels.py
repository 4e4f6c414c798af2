"""Makes random references, and writes each out as a kernel in several right ways and some wrong ones.

A term is text in the language of references, with a function that gives it in OpenCL C for a Style.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

WINDOW = 200
INPUTS: dict[str, dict[str, Any]] = {
    "centred": {"random": [-1, 1]},
    "positive": {"random": [0.5, 2]},
    "bell": {"random": {"mean": 0, "stddev": 3}},
    "offset": {"random": [10, 11]},
    "whole": {"random": {"from": [-3, -2, -1, 0, 1, 2, 4]}},
    "tenths": {"expr": "i % 40 * 0.1"},
    "special": {"expr": "let r = randint(0, 400); r == 0 ? nan : r == 1 ? inf : r == 2 ? -inf : r < 9 ? 0 : "
                        "r < 12 ? 1e-40 : rand(-2, 2)"},
}
SCALES = [10.0**power for power in range(-7, 0)]


@dataclass
class Style:
    """One way to write a kernel, with the statements that it has so far."""

    real: str
    fused: bool = False
    reordered: bool = False
    lines: list[str] = field(default_factory=list)

    def literal(self, value: float) -> str:
        return f"({value!r})" if self.real == "double" else f"(({self.real}){value!r}f)"

    def name(self, value: str) -> str:
        self.lines.append(f"{self.real} t{len(self.lines)} = {value};")
        return f"t{len(self.lines) - 1}"


@dataclass
class Term:
    text: str
    code: Callable[[Style], str]
    factors: tuple["Term", "Term"] | None = None


def added(style: Style, total: str, sign: str, term: Term) -> str:
    if style.fused and term.factors:
        return f"fma({sign}{term.factors[0].code(style)}, {term.factors[1].code(style)}, {total})"
    return f"({total} {sign} {term.code(style)})"


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0

    def fresh(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def load(self, index: str, among: list[str] | None = None) -> Term:
        name = self.random.choice(among or list(INPUTS))
        text = f"{name}[{index} + {self.random.randrange(4)}]"
        return Term(text, lambda style: f"(({style.real}){text})")

    def constant(self, *choices: float) -> Term:
        value = self.random.choice(choices or (0.1, 0.5, 2.0, 3.0, 1.7, 0.001, -0.3, 10.0))
        return Term(f"({value!r})", lambda style: style.literal(value))

    def term(self, depth: int, index: str) -> Term:
        if depth == 0:
            return self.load(index)
        kinds: list[Callable[[int, str], Term]] = [
            self.chain, self.chain, self.product, self.product, self.quotient, self.function, self.function,
            self.decision]
        if index == "i":
            kinds += [self.total, self.total, self.extreme, self.loop]
        return self.random.choice(kinds)(depth - 1, index)

    def operand(self, depth: int, index: str) -> Term:
        return self.constant() if self.random.random() < 0.25 else self.term(self.random.randint(0, depth), index)

    def chain(self, depth: int, index: str) -> Term:
        terms = [("+", self.term(depth, index))]
        terms += [(self.random.choice("+-"), self.operand(depth, index)) for _ in range(self.random.randint(1, 3))]

        def code(style: Style) -> str:
            (sign, first), *rest = terms[::-1] if style.reordered else terms
            total = f"({sign}{first.code(style)})"
            for sign, term in rest:
                total = added(style, total, sign, term)
            return total
        return Term("(" + " ".join(f"{sign} {term.text}" for sign, term in terms)[2:] + ")", code)

    def product(self, depth: int, index: str) -> Term:
        return self.times(self.term(depth, index), self.operand(depth, index))

    @staticmethod
    def times(a: Term, b: Term) -> Term:
        def code(style: Style) -> str:
            if style.reordered and a.factors:
                return f"({a.factors[0].code(style)} * ({a.factors[1].code(style)} * {b.code(style)}))"
            return f"({a.code(style)} * {b.code(style)})"
        return Term(f"({a.text} * {b.text})", code, (a, b))

    @staticmethod
    def formula(text: str, *terms: Term) -> Term:
        """In `text`, {0} stands for a term and #2 for the number 2. It reads the same in a kernel."""
        def code(style: Style) -> str:
            return "(" + text.replace("#", f"({style.real})").format(*(style.name(t.code(style)) for t in terms)) + ")"
        return Term("(" + text.replace("#", "").format(*(term.text for term in terms)) + ")", code)

    def quotient(self, depth: int, index: str) -> Term:
        a = self.term(depth, index)
        b = self.random.choice([self.constant(3.0, 8.0, 0.7), self.load(index, ["positive", "offset"]),
                                self.formula("#1 + fabs({0})", self.term(depth, index))])

        def code(style: Style) -> str:
            by = "* (1 / {})" if style.reordered else "/ {}"
            return f"({a.code(style)} {by.format(b.code(style))})"
        return Term(f"({a.text} / {b.text})", code)

    def function(self, depth: int, index: str) -> Term:
        text = self.random.choice([
            "sin({0})", "cos({0})", "tanh({0})", "atan({0})", "exp(-fabs({0}))", "sqrt(fabs({0}))", "erf({0})",
            "log(#1 + fabs({0}))", "rsqrt(#1 + fabs({0}))", "pow(fabs({0}), #1.5)", "#1 / (#1 + exp({0}))",
            "fmax({0}, {1})", "fmin({0}, {1})", "hypot({0}, {1})"])
        return self.formula(text, self.term(depth, index), self.operand(depth, index))

    def decision(self, depth: int, index: str) -> Term:
        text = self.random.choice(["{0} < {1} ? {2} : {3}", "{0} >= {1} ? {2} : #0", "floor({0})", "rint({0}) * {2}",
                                   "fmod(fabs({0}), #2)", "floor({0} * #10) + floor({2} * #5)"])
        return self.formula(text, self.term(depth, index), *(self.operand(depth, index) for _ in range(3)))

    def total(self, depth: int, _index: str) -> Term:
        k = self.fresh("k")
        length = self.random.choice([2, 3, 9, 16, 40, WINDOW])
        body = self.term(min(depth, 1 if length > 16 else 2), f"i + {k}")
        if self.random.random() < 0.6:
            body = self.times(body, self.load(k, ["centred", "positive", "whole", "tenths"]))

        def code(style: Style) -> str:
            even, odd = style.name("0"), style.name("0")
            if style.reordered:
                style.lines.append(f"for (int {k} = {length - 1}; {k} >= 0; --{k}) {{")
                value = body.code(style)
                style.lines.append(f"if ({k} & 1) {odd} += {value}; else {even} += {value}; }}")
                return f"({even} + {odd})"
            style.lines.append(f"for (int {k} = 0; {k} < {length}; ++{k}) {{")
            value = added(style, even, "+", body)
            style.lines.append(f"{even} = {value}; }}")
            return even
        return Term(f"sum({k} in 0..{length}, {body.text})", code)

    def extreme(self, depth: int, _index: str) -> Term:
        """The least of some values, or where it is."""
        k, j = self.fresh("k"), self.fresh("j")
        body = self.formula("fmin({0}, #1000)", self.term(min(depth, 2), f"i + {k}"))
        least = f"min({j} in 0..6, {body.text.replace(f'+ {k} ', f'+ {j} ')})"
        finds_place = self.random.random() < 0.5

        def code(style: Style) -> str:
            best, place = style.name("INFINITY"), style.name("0")
            style.lines.append(f"for (int {k} = 0; {k} < 6; ++{k}) {{")
            value = style.name(body.code(style))
            style.lines.append(f"if ({value} < {best}) {best} = {value}, {place} = {k}; }}")
            return place if finds_place else best
        return Term(f"float(min({k} in 0..6, {body.text} == {least} ? {k} : 6))" if finds_place else least, code)

    def loop(self, depth: int, _index: str) -> Term:
        s, n = self.fresh("s"), self.fresh("n")
        turns = self.random.choice([3, 10, 40])
        given = self.formula("tanh({0})", self.term(min(depth, 1), "i"))
        step, goes_on = self.random.choice([
            ("{s} * #0.75 + {v}", ""),
            ("{s} + {v}", ""),
            ("{s} * #1.125 - {v} / #3", ""),
            ("({s} + (#2 + {v}) / {s}) / #2", ""),
            ("{s} + sin({s} + {v}) / #4", ""),
            ("{s} > #1 ? {s} / #3 : {s} + fabs({v})", ""),
            ("{s} * {s} + {v}", " && fabs({s}) < #4"),
            ("(#3.75 + {v} / #8) * {s} * (#1 - {s})", "")])
        counts = bool(goes_on) and self.random.random() < 0.5

        def code(style: Style) -> str:
            v, state, turn = style.name(given.code(style)), style.name("0.375f"), style.name("0")
            test, update = (text.replace("#", f"({style.real})").format(s=state, v=v) for text in (goes_on, step))
            contract = "#pragma OPENCL FP_CONTRACT ON\n" if style.fused else ""
            style.lines.append(f"for (; {turn} < {turns}{test}; {turn} += 1) {{\n{contract}{state} = {update}; }}")
            return turn if counts else state
        test, update = (text.replace("#", "").format(s=s, v=f"v{s}") for text in (goes_on, step))
        return Term(f"(let v{s} = {given.text}; loop({s} = 0.375, {n} = 0; {n} < {turns}{test}; {s} = {update}, "
                    f"{n} = {n} + 1; {f'float({n})' if counts else s}))", code)


def styles(real: str) -> list[Style]:
    """The last is more precise than the job asks for."""
    return [Style(real), Style(real, fused=True), Style(real, reordered=True), Style("double")]


def kernel(name: str, term: Term, real: str) -> list[str]:
    """Row r of `right` is written in style r. Row 0 of `wrong` is off by 1000 times what the styles differ by, and
    the others by SCALES."""
    lines = [f"kernel void {name}({', '.join(f'global const {real}* {each}' for each in INPUTS)},",
             f"    global {real}* right, global {real}* wrong, int n) {{", "const int i = get_global_id(0);",
             "double got[4];"]
    for row, style in enumerate(styles(real)):
        value = term.code(style)
        lines += ["{", *style.lines, f"right[{row} * n + i] = got[{row}] = {value};", "}"]
    unit = {"half": 2.0**-11, "float": 2.0**-24, "double": 2.0**-53}[real]
    lines += ["if (!wrong) return;", f"double off = fabs(got[3]) * {unit!r};",
              "for (int r = 0; r < 3; ++r) off = fmax(off, fabs(got[r] - got[3]));", "wrong[i] = got[3] + 1000 * off;"]
    lines += [f"wrong[{row} * n + i] = got[0] * (1 + {scale!r});" for row, scale in enumerate(SCALES, 1)]
    return [*lines, "}"]


def job(seeds: range, size: int, real: str = "float", wrong: bool = False) -> dict[str, Any]:
    """A job with a reference for each seed. It checks the rows of `right` in turn, or those of `wrong`."""
    code = ["#pragma OPENCL FP_CONTRACT OFF", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable"]
    code += ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable"] * (real == "half")
    buffers: dict[str, Any] = {name: {"type": real, "shape": f"n + {WINDOW + 4}", **data}
                               for name, data in INPUTS.items()}
    steps, checks = [], []
    for seed in seeds:
        generator = Generator(seed)
        term = generator.term(generator.random.randint(1, 3), "i")
        code += kernel(f"k{seed}", term, real)
        rows = {f"right{seed}": 4} | ({f"wrong{seed}": 1 + len(SCALES)} if wrong else {})
        buffers |= {name: {"type": real, "shape": [count, "n"]} for name, count in rows.items()}
        steps.append({"kernel": f"k{seed}", "global": "n",
                      "args": {"right": f"right{seed}", "wrong": f"wrong{seed}" if wrong else None}})
        name, count = rows.popitem()
        # The cast of a count only makes it a real, which in a kernel of doubles is a double.
        text = term.text.replace("float(", "double(") if real == "double" else term.text
        checks += [{"that": f"{name}[{row}, i] = {text}"} | ({"precision": real} if real == "half" else {})
                   for row in range(count)]
    return {"code": "\n".join(code).splitlines(), "params": {"n": size}, "seed": seeds[0], "timeout": 600,
            "requires": ["cl_khr_fp64"], "buffers": buffers, "steps": steps, "expect": checks}
