// Slices and ranges. See kernel.h for what a kernel is given.
import std.algorithm, std.range;

extern (C):
ulong text_common_subsequence(const char* a, const char* b, int* cells, int n) { n /= 32; auto x = a[0 .. n], y = b[0 .. n]; auto last = cells[0 .. n + 1], row = cells[n + 1 .. 2 * n + 2]; last[] = 0; foreach (c; x) { foreach (j, d; y) row[j + 1] = c == d ? last[j] + 1 : max(last[j + 1], row[j]); swap(last, row); } return last[n]; }
ulong text_common_table(const char* a, const char* b, int* cells, int n) { n /= 32; int[][129] rows; foreach (i, ref r; rows) r = cells[i * 129 .. i * 129 + 129]; auto t = rows[0 .. n + 1]; foreach (i; 1 .. n + 1) foreach (j; 1 .. n + 1) t[i][j] = a[i - 1] == b[j - 1] ? t[i - 1][j - 1] + 1 : max(t[i - 1][j], t[i][j - 1]); return t[n][n]; }
ulong bits_pipeline(const uint* a, const uint* b, uint* cells, int n) { return a[0 .. n].filter!(x => x % 3 == 0).map!(x => ulong(x) * 5).sum; }
ulong bits_zip(const short* a, const short* b, uint* cells, int n) { return zip(a[0 .. n], b[0 .. n]).map!(p => p[0] * p[1]).fold!((s, x) => s + x)(0); }
ulong bits_sort(const int* a, const int* b, int* cells, int n) { n /= 4; cells[0 .. n] = a[0 .. n]; cells[0 .. n].sort(); return 0; }
ulong bits_retro(const uint* a, const uint* b, uint* cells, int n) { foreach (i, x; a[0 .. n].retro.enumerate) cells[i] = x ^ cast(uint) i; return 0; }
ulong bits_extremes(const int* a, const int* b, int* cells, int n) { return a[0 .. n].maxElement + b[0 .. n].minIndex; }
ulong f64_array_operation(const double* a, const double* b, double* cells, int n) { cells[0 .. n] = a[0 .. n] * 2 + b[0 .. n]; return 0; }
