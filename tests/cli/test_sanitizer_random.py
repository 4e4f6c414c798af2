"""The sanitizer against two other opinions, on seeded random kernels."""

import itertools
import os
import random
import sys

from conftest import CLRUN, ROOT, results

sys.path.insert(0, str(ROOT / "tests/bench"))
import racy_kernels  # noqa: E402

ITEMS, GROUP, PHASES, STEPS = 8, 4, 3, 2
NOTHING, READ, WRITE, ATOMIC = range(4)
# It does what a table says, so one build serves all seeds.
INTERPRETER = f"""kernel void k(global const int* table, global int* y, global int* z) {{
  local int t[16]; int i = get_global_id(0); uint sum = 0;
  for (int k = i % {GROUP}; k < 16; k += {GROUP}) t[k] = 0;
  for (int phase = 0; phase < {PHASES}; ++phase) {{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int step = 0; step < {STEPS}; ++step) {{
      int n = (phase * {ITEMS} + i) * {STEPS} + step, what = table[n] / 32, at = table[n] % 16, value = n + 1;
      if (table[n] & 16)
           {{ if (what == 1) sum += t[at]; if (what == 2) t[at] = value; if (what == 3) atomic_inc(t + at); }}
      else {{ if (what == 1) sum += y[at]; if (what == 2) y[at] = value; if (what == 3) atomic_inc(y + at); }}
    }}
  }}
  z[i] = sum; }}"""


def has_race(table):
    accesses = [(n // STEPS // ITEMS, n // STEPS % ITEMS, *divmod(code, 32))
                for n, code in enumerate(table) if code >= 32]
    for (phase, item, what, at), (its_phase, other, does, its_at) in itertools.combinations(accesses, 2):
        is_ordered = phase != its_phase if item // GROUP == other // GROUP else at >= 16
        if at == its_at and item != other and not is_ordered and (what != does or what == WRITE):
            return True
    return False


def test_races_are_those_that_a_search_of_all_pairs_finds(save):
    tables = []
    for chance in map(random.Random, range(300)):
        places = chance.sample(range(32), chance.choice([1, 2, 6]))
        kinds = chance.choices([READ, WRITE, ATOMIC], [chance.random() ** 2, 0.1, chance.random() ** 2], k=99)
        tables.append([32 * kind + chance.choice(places) if chance.random() < 0.15 else NOTHING
                       for kind in kinds[:PHASES * ITEMS * STEPS]])
    save(INTERPRETER, "k.cl")
    jobs = [save({"source": "k.cl", "global": ITEMS, "local": GROUP, "buffers": {
        "table": {"type": "int", "values": table}, "y": {"type": "int", "shape": 16, "fill": 0},
        "z": {"type": "int", "shape": ITEMS, "save": os.devnull}}}, f"{n:03}.json") for n, table in enumerate(tables)]
    found = ["data race" in result.get("message", "") for result in results(*jobs, code=1)]
    assert found == list(map(has_race, tables)) and 50 < sum(found) < 250


def test_oclgrind_finds_the_same():
    both = racy_kernels.opinions(CLRUN, range(8))
    assert all(ours == theirs for ours, theirs in both), both
    assert {"race", "read"} == set().union(*(ours for ours, _ in both)) and (set(), set()) in both
