// The standard library's algorithms and containers, and small classes.
#include "kernel.h"
#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>
#include <complex>
#include <deque>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>
using namespace std;

BITS(sort, i32, i32) { sort(out, copy_n(a, n / 4, out)); return 0; }
BITS(sort_pairs, u8, u8) { vector<pair<int, int>> v; FOR(i, n / 8) v.emplace_back(a[i], b[i]); sort(v.begin(), v.end()); return v[9].second; }
F64(stable_sort, double) { stable_sort(out, copy_n(a, n / 4, out)); return 0; }
BITS(nth_element, u32, u32) { nth_element(out, out + n / 2, copy_n(a, n, out)); return out[n / 2]; }
BITS(lower_bound, u32, u32) { if (!out[1]) FOR(i, n) out[i] = (u32)i << 20; u64 s = 0; FOR(i, 256) s += lower_bound(out, out + n, a[i]) - out; return s; }
BITS(priority_queue, u32, u8) { priority_queue<u32> q; u64 s = 0; FOR(i, n / 4) q.push(a[i]); for (; !q.empty(); q.pop()) s = s * 3 + q.top(); return s; }
BITS(map, u8, u8) { map<int, int> m; FOR(i, n / 4) m[a[i]]++; u64 s = 0; for (auto [k, v] : m) s += k * v; return s; }
BITS(unordered_map, u8, u8) { unordered_map<int, int> m; FOR(i, n) m[a[i]]++; return m[7]; }
BITS(sliding_maximum, i32, i32) { deque<int> q; FOR(i, n) { while (!q.empty() && a[q.back()] <= a[i]) q.pop_back(); q.push_back(i); if (q.front() <= i - 16) q.pop_front(); out[i] = a[q.front()]; } return 0; }
BITS(push_back, u32, u8) { vector<u32> v; FOR(i, n) v.push_back(a[i] + 1); return v[n / 2]; }
BITS(vector_at, u32, u8) { vector<u32> v(a, a + n); u64 s = 0; FOR(i, n - 1) s += v.at(i) ^ v.at(i + 1); return s; }
BITS(nested_vectors, u8, u8) { n /= 64; vector<vector<int>> t(n + 1, vector<int>(n + 1)); FOR(i, n) FOR(j, n) t[i + 1][j + 1] = a[i * n + j] + min(t[i][j + 1], t[i + 1][j]); return t[n][n]; }
BITS(vector_of_bool, u8, u8) { vector<bool> v(2 * n, true); int s = 0; for (int i = 2; i < 2 * n; i++) if (v[i]) { s++; for (int j = 2 * i; j < 2 * n; j += i) v[j] = false; } return s; }
BITS(bitset, u8, u8) { bitset<4096> s = 1; FOR(i, n / 64) s |= s << a[i]; return s.count(); }
BITS(accumulate, u32, u8) { return accumulate(a, a + n, u64{0}); }
BITS(count_if, i32, u8) { return count_if(a, a + n, [](int x) { return x % 3 == 0; }); }
BITS(minmax_element, i32, u8) { auto [lo, hi] = minmax_element(a, a + n); return hi - lo; }
BITS(max_element, i32, u8) { return max_element(a, a + n) - a; }
BITS(find, u32, u8) { return find(a, a + n, b[0]) - a; }
BITS(transform, i32, i32) { transform(a, a + n, out, [](int x) { return clamp(x, -1000, 1 << 30); }); return 0; }
BITS(remove_if, u32, u32) { return remove_if(out, copy_n(a, n, out), [](u32 x) { return x & 1; }) - out; }
BITS(rotate, u8, u32) { rotate(out, out + n / 3, out + n); return 0; }
BITS(permutations, u8, u8) { array<int, 7> p; iota(p.begin(), p.end(), n); u64 s = 0; do s += p[3]; while (next_permutation(p.begin(), p.end())); return s; }
BITS(mersenne, u32, u8) { mt19937 random(a[0]); uniform_int_distribution<int> die(1, 6); u64 s = 0; FOR(i, n) s += die(random); return s; }
BITS(to_chars, u32, char) { char *p = out; FOR(i, n / 4) p = to_chars(p, p + 12, a[i] >> (b[i] & 15)).ptr; return p - out; }
TEXT(append, u8) { string s; FOR(i, n) if (a[i] != ' ') s += a[i]; return s.size(); }
TEXT(split, u8) { string_view s(a, n); u64 total = 0; for (size_t at; (at = s.find_first_of(" ,\n")) != s.npos; s.remove_prefix(at + 1)) total += s.substr(0, at) < "m"; return total; }
F64(complex, complex<double>) { auto x = (const complex<double> *)a, y = (const complex<double> *)b; FOR(i, n / 2) out[i] = x[i] * y[i] + conj(x[i]); return 0; }

struct Vec { float x, y, z; Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; } Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; } Vec operator*(float k) const { return {x * k, y * k, z * k}; } float dot(Vec o) const { return x * o.x + y * o.y + z * o.z; } };
F32(reflect, Vec) { auto v = (const Vec *)a, m = (const Vec *)b; FOR(i, n / 2) out[i] = v[i] - m[i] * (2 * v[i].dot(m[i])); return 0; }
static optional<float> hit(Vec centre, Vec ray) { float p = centre.dot(ray), d = p * p - centre.dot(centre) + 0.3f; if (d < 0) return {}; return p - sqrt(d); }
F32(spheres, u8) { float best = 9; FOR(i, n) if (auto t = hit(((const Vec *)a)[i], *(const Vec *)b)) best = min(best, *t); return bits_of(best); }
struct Particle { double x, y, dx, dy; void step() { x += dx * 0.01, y += dy * 0.01; if (x < -1 || x > 1) dx = -dx; if (y < -1 || y > 1) dy = -dy; } };
F64(particles, Particle) { memcpy(out, a, n * 8); FOR(k, 4) FOR(i, n / 4) out[i].step(); return 0; }
struct Shape { virtual int area(int) const = 0; };
struct Square : Shape { int area(int k) const override { return k * k; } };
struct Strip : Shape { int area(int k) const override { return 3 * k; } };
BITS(virtual_calls, u8, u8) { Square p; Strip q; const Shape *shapes[] = {&p, &q, &p, &p}; u64 s = 0; FOR(i, n) s += shapes[i & 3]->area(a[i]); return s; }
BITS(function, u32, u8) { u64 s = 0; function<void(u32)> f[] = {[&](u32 x) { s += x; }, [&](u32 x) { s ^= x; }}; FOR(i, n) f[i >> 3 & 1](a[i]); return s; }
BITS(variant, u8, u8) { vector<variant<int, float, u8>> v(n / 4); FOR(i, n / 4) if (i % 3 == 1) v[i] = (float)a[i]; else if (i % 3) v[i] = a[i]; u64 s = 0; FOR(k, 4) for (auto &x : v) s += visit([](auto y) { return (int)y + (int)sizeof y; }, x); return s; }
struct Grid { vector<float> cells; int width; float &at(int x, int y) { return cells[y * width + x]; } };
static NOINLINE void diffuse(Grid &to, Grid &from) { for (int y = 1; y < from.width - 1; y++) for (int x = 1; x < from.width - 1; x++) to.at(x, y) = from.at(x, y) + 0.1f * (from.at(x - 1, y) + from.at(x + 1, y) + from.at(x, y - 1) + from.at(x, y + 1)); }
F32(grid, u8) { Grid g{{a, a + n}, n / 64}, h = g; FOR(k, 2) diffuse(h, g), diffuse(g, h); return bits_of(g.at(9, 9)); }
