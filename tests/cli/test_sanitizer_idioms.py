"""Right kernels get no finding, and their checked copies give their own results."""

import pytest
from sanitizing import is_clean, run_each

HELPERS = """typedef struct { float3 at; float m; int pad; } Dot; typedef union { int i; uchar b[4]; float f; } U;
typedef struct __attribute__((packed)) { char c; int i; } Tight; typedef struct { int* p; int n; } View;
typedef struct { int a[2]; struct { int b; }; } Nest; enum { ONE = 1 }; constant int table[2][2] = {{1, 2}, {3, 4}};
static inline __attribute__((always_inline, const)) int twice(int a); int twice(int a) { return 2 * a; }
int __attribute__((overloadable)) f(int a) { return a; } int __attribute__((overloadable)) f(float a) { return 7; }
Dot dot_at(float at) { Dot d; d.at = at; d.m = 1; return d; } void put(View w, int k) { w.p[k] = k; }
global int* moved(global int* p, int by) { return p + by; } int none(void) { return ONE; }
int sum(local int* t, int own) { int l = get_local_id(0); t[l] = own;
  for (int d = 4; d; d /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (l < d) t[l] += t[l + d]; }
  barrier(CLK_LOCAL_MEM_FENCE); own = *t; barrier(CLK_LOCAL_MEM_FENCE); return own; }""".replace("\n", " ")
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"

RIGHT = {
    "language": [
        "const int k = 2, m = k * 2; int w[m], *p = w; while (p < w + m) *p++ = twice(i); y[i] = 1[w] + f(i) + f(1.f);"
        "switch (i % 3) { case 0: y[i]++; case m: default: break; } int j = 0; again: if (++j < 3) goto again;"
        "do { if (i) continue; y[i] += j; } while (0); y[i] += ({ int t = none(); t + sizeof(x[99]); });",
        "Dot d = dot_at(i), e[2] = {d, {.m = 2}}; Nest s = {{1, 2}}; s.b = dot_at(3).at.y; U u; u.f = e[0].at.z;"
        "Tight t = {1, i}; y[i] = u.b[3] + t.i + s.b + e[1].m + table[i % 2][1] + (Nest){{4, 5}}.a[1];"
        "if (i < 8) ((global Dot*)v)[i] = d; barrier(CLK_GLOBAL_MEM_FENCE);"
        " if (i < 8) v[2 * i + 1].yzw = v[2 * i].w = 0;",
        "int w[2]; View view = {w, 2}; put(view, 0); put(view, 1); *moved(y + 99, i - 99) = w[0] + w[1];"
        "int z; *(int*)((size_t)&z + 0) = 3; y[i] += z; printf(\"\"); prefetch(x + 999, 4);",
        "float4 a = (float4)(i, (float2)(1, 2), 3), c; a.lo.y += 1; a[i % 4] *= 2; a.s32 = a.hi;"
        " float4 s = sincos(a, &c);"
        "v[i] = a > 1 ? s * c + a : -s; v[i].wx += (float2)(a.y) - (float2)(1);"
        " vstore2(vload2(2 * i, (global float*)v) * 2, 0, (global float*)(v + i));"
        "y[i] = as_int(fract(a.x / 3, (float*)&s)) ^ convert_int_sat(1e30f);",
    ],
    "unset": [
        "int a, b = a; float4 t, u; t.x = i; u = t * 2; y[i] = select(b, (int)u.x, 1) + (i < 99 ? 1 : a);"
        "int4 m = (int4)(-1, -1, -1, 0); v[i] = select((float4)0, u.xxxy, m);",
        "uint w, z; for (int k = 0; k < 4; ++k) { w = w << 8 | k; z &= ~(255u << 8 * k);"
        " z |= k << 8 * k; } y[i] = w ^ z;"
        "float4 a, b; a.xyz = b.xyz = i; v[i] = cross(a, b);",
        "uint w; for (int k = 0; k < 32; k += 8) w = (w & ~(255u << k)) + ((uint)i << k); y[i] = w;",
        "U u; u.b[1] = u.b[2] = i; int h, all = u.i; y[i] = (all >> 8 & 0xFFFF) + (h & (n - 16)) + as_uchar4(u.i).y;",
    ],
    "memory": [
        "y[0] = 5; if (x[i] > 3) y[1] = 1; ((global uchar*)v)[i] = i;",
        "int o = min(i * 4, 9); vstore4(vload4(0, x + o) * 2, 0, y + o); local int s; s = n; v[i] = s + y[o];",
        f"local Dot d; d = dot_at(2); {BARRIER} v[i] = d.m; v[i].zx = (float2)(d.at.x, 1);",
        "if (i % 8) return; y[2 + i] = 3; mem_fence(CLK_GLOBAL_MEM_FENCE);"
        "if (atomic_inc(y) == 1) y[1] = y[2] + y[10], y[0] = 0;",
        "y[i] = min(y[i], y[i / 4] + y[0]); if (0) barrier(CLK_LOCAL_MEM_FENCE);",
        "if (i > y[0]) atomic_max(y, i); int was = y[1], seen;"
        " while ((seen = atomic_cmpxchg(y + 1, was, was + i)) != was) was = seen;",
        "if (i % 8 == 0) { while (atomic_cmpxchg(y, 0, 1)); y[1] += i; mem_fence(CLK_GLOBAL_MEM_FENCE);"
        " atomic_xchg(y, 0); }",
        "y[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); int t = y[i ^ 1]; barrier(CLK_GLOBAL_MEM_FENCE); y[i] = t;",
        "local int t[8]; event_t e = async_work_group_strided_copy(t, x, 8, 2, 0);"
        " wait_group_events(1, &e); y[i] = t[i % 8];",
    ],
    "barriers": [
        "local int t[8]; if (get_group_id(0) >= n) return; int s = sum(t, i); if (i % 8 == 0) y[i / 8] += s;",
        f"switch (x[i] % 2) {{ case 0: y[i] = 1; case 1: {BARRIER} }} again: {BARRIER} if (++y[i] < 0) goto again;",
        "local int t[8]; if (x[i] >= 8) return; y[i] += sum(t, i);",
        "local int t[8]; while (sum(t, y[i]) < 40) y[i] += 1 + i % 2; if (i % 2) return; y[i] = -1;",
        f"for (int k = 0; k < x[get_group_id(0) + 1]; ++k) {{ {BARRIER} if (i % 2) continue; y[i] += k + 1; }}",
    ],
}


@pytest.mark.parametrize("family", RIGHT)
def test_no_finding_and_the_same_results(save, family):
    words = ("--print", "y", "--print", "v")
    plain = run_each(save, RIGHT[family], *words, before=HELPERS)
    copies = run_each(save, RIGHT[family], *words, before=HELPERS, env={"CLRUN_JUDGE_COPY": "1"})
    for body, own, copy in zip(RIGHT[family], plain, copies, strict=True):
        assert is_clean(own), (body, own)
        assert own["printed"] == copy["printed"] and copy["launches"][0]["seconds"] == 0, body


def test_a_return_after_a_conditional_barrier(save):
    # PoCL 3.1 gets the kernel itself wrong.
    body = f"if (n) {{ {BARRIER} if (i % 8) return; y[i / 8] += 1; }} y[2 + i / 8] += 1;"
    (result,) = run_each(save, [body], "--print", "y", env={"CLRUN_JUDGE_COPY": "1"})
    assert is_clean(result) and "1 1 1 1 0" in result["printed"][0]
