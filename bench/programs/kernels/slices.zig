// The standard library, and explicit vectors. See kernel.h for what a kernel is given.
const std = @import("std");

export fn bits_block_sort(a: [*]const u32, _: [*]const u32, out: [*]u32, n: u32) u64 { @memcpy(out, a[0 .. n / 4]); std.mem.sort(u32, out[0 .. n / 4], {}, std.sort.asc(u32)); return 0; }
export fn bits_unstable_sort(a: [*]const u32, _: [*]const u32, out: [*]u32, n: u32) u64 { @memcpy(out, a[0 .. n / 4]); std.mem.sortUnstable(u32, out[0 .. n / 4], {}, std.sort.asc(u32)); return 0; }
export fn bits_hash_map(a: [*]const u8, _: [*]const u8, _: [*]u8, n: u32) u64 { var map = std.AutoHashMap(u32, u32).init(std.heap.c_allocator); defer map.deinit(); for (a[0..n]) |x| (map.getOrPutValue(x, 0) catch return 0).value_ptr.* += 1; return map.count(); }
export fn bits_sha256(a: [*]const u8, _: [*]const u8, out: *[32]u8, n: u32) u64 { std.crypto.hash.sha2.Sha256.hash(a[0..n], out, .{}); return 0; }
export fn bits_md5(a: [*]const u8, _: [*]const u8, out: *[16]u8, n: u32) u64 { std.crypto.hash.Md5.hash(a[0..n], out, .{}); return 0; }
export fn bits_adler(a: [*]const u8, _: [*]const u8, _: [*]u8, n: u32) u64 { return std.hash.Adler32.hash(a[0..n]); }
export fn bits_wyhash(a: [*]const u8, _: [*]const u8, _: [*]u8, n: u32) u64 { return std.hash.Wyhash.hash(1, a[0..n]); }
export fn bits_vectors(a: [*]const @Vector(8, u16), b: [*]const @Vector(8, u16), _: [*]u8, n: u32) u64 { var s: u64 = 0; for (a[0 .. n / 8], b) |x, y| s += @reduce(.Max, x -| y) + @popCount(@as(u8, @bitCast(x > y))); return s; }
export fn text_upper(a: [*]const u8, _: [*]const u8, out: [*]u8, n: u32) u64 { for (a[0..n], out) |c, *o| o.* = std.ascii.toUpper(c); return 0; }
export fn text_tokenize(a: [*]const u8, _: [*]const u8, _: [*]u8, n: u32) u64 { var s: u64 = 0; var words = std.mem.tokenizeAny(u8, a[0..n], " \n,"); while (words.next()) |w| s += std.fmt.parseInt(u32, w, 10) catch 1; return s; }
export fn text_lines(a: [*]const u8, _: [*]const u8, _: [*]u8, n: u32) u64 { var s: u64 = 0; var lines = std.mem.splitScalar(u8, a[0..n], '\n'); while (lines.next()) |line| s += line.len * line.len; return s; }
