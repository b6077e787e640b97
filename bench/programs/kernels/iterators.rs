// Iterators, slices, checked arithmetic and collections. See kernel.h for what a kernel is given.
#![allow(unused_variables)]
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::slice::{from_raw_parts, from_raw_parts_mut};

macro_rules! kernels { ($($name:ident($a:ident, $b:ident: $input:ty, $out:ident: $output:ty) $body:block)*) => { $(
    #[no_mangle] pub unsafe extern "C" fn $name(a: *const $input, b: *const $input, out: *mut $output, n: i32) -> u64 {
        #[inline(never)] fn run($a: &[$input], $b: &[$input], $out: &mut [$output]) -> u64 { ($body) as u64 }
        run(from_raw_parts(a, n as usize), from_raw_parts(b, n as usize), from_raw_parts_mut(out, 4 * n as usize))
    })* } }

fn text(bytes: &[u8]) -> &str { unsafe { std::str::from_utf8_unchecked(bytes) } }
#[derive(Clone, Copy)] enum Op { Add(i32), Multiply(i32), Negate, Shift(u8) }
enum Expression { Number(i64), Sum(Box<Expression>, Box<Expression>), Product(Box<Expression>, Box<Expression>) }
fn grow(a: &[u8]) -> Box<Expression> { let (l, r) = a.split_at(a.len() / 2); Box::new(match a.len() { 1 => Expression::Number(a[0] as i64), n if n & 0x155 == 0 => Expression::Sum(grow(l), grow(r)), _ => Expression::Product(grow(l), grow(r)) }) }
fn evaluate(e: &Expression) -> i64 { match e { Expression::Number(x) => *x, Expression::Sum(l, r) => evaluate(l).wrapping_add(evaluate(r)), Expression::Product(l, r) => evaluate(l).wrapping_mul(evaluate(r)) } }

kernels! {
    bits_sum(a, b: u32, out: u8) { a.iter().map(|&x| x as u64).sum::<u64>() }
    bits_zip(a, b: i16, out: u8) { a.iter().zip(b).fold(0i32, |s, (&x, &y)| s.wrapping_add(x as i32 * y as i32)) }
    bits_abs_diff(a, b: u8, out: u8) { a.iter().zip(b).map(|(&x, &y)| x.abs_diff(y) as u32).sum::<u32>() }
    bits_indexed(a, b: u32, out: u32) { for i in 0..a.len() { out[i] = a[i].wrapping_mul(3) ^ b[i]; } 0 }
    bits_filter_map(a, b: u32, out: u8) { a.iter().filter(|&&x| x % 2 == 0).map(|&x| (x >> 8) as u64 * 3).sum::<u64>() }
    bits_windows(a, b: i32, out: u8) { a.windows(2).filter(|w| w[0] < w[1]).count() }
    bits_chunks(a, b: u8, out: u8) { for (p, o) in a.chunks_exact(3).zip(out) { *o = ((p[0] as u32 * 77 + p[1] as u32 * 150 + p[2] as u32 * 29) >> 8) as u8; } 0 }
    bits_ragged_chunks(a, b: u32, out: u32) { for (c, o) in a.chunks(7).zip(out) { *o = *c.iter().max().unwrap(); } 0 }
    bits_step_by(a, b: u32, out: u8) { (0..a.len()).step_by(3).map(|i| a[i] as u64).sum::<u64>() }
    bits_inclusive(a, b: u32, out: u8) { let mut s = 0u64; for i in 1..=a.len() { s += a[i - 1] as u64 ^ i as u64; } s }
    bits_reversed(a, b: u16, out: u16) { for (o, x) in out.iter_mut().zip(a.iter().rev()) { *o = x.swap_bytes(); } 0 }
    bits_chain(a, b: u32, out: u8) { let mut s = 0u32; for x in a.iter().chain(b) { s = s.rotate_left(1) ^ x; } s }
    bits_flat_map(a, b: u8, out: u8) { a.iter().flat_map(|&x| [x >> 4, x & 15]).collect::<Vec<_>>()[99] }
    bits_max_by_key(a, b: i32, out: u8) { a.iter().enumerate().max_by_key(|p| *p.1).unwrap().0 }
    bits_position(a, b: u32, out: u8) { a.iter().position(|&x| x == b[0]).unwrap_or(0) }
    bits_scan(a, b: u8, out: u32) { for (o, s) in out.iter_mut().zip(a.iter().scan(0, |s, &x| { *s += x as u32; Some(*s) })) { *o = s; } 0 }
    bits_checked(a, b: u32, out: u8) { a.iter().zip(b).try_fold(0u64, |s, (&x, &y)| s.checked_add((x as u64).checked_mul(y as u64 >> 14)?)).unwrap_or(0) }
    bits_saturating(a, b: i16, out: i16) { for ((o, x), y) in out.iter_mut().zip(a).zip(b) { *o = x.saturating_add(*y); } 0 }
    bits_saturating_sum(a, b: i32, out: u8) { a.iter().fold(0i32, |s, &x| s.saturating_add(x)) }
    bits_euclid(a, b: i32, out: i32) { for (o, x) in out.iter_mut().zip(a) { *o = x.rem_euclid(360) + x.div_euclid(360); } 0 }
    bits_carries(a, b: u64, out: u64) { let mut c = false; for i in 0..a.len() { let (s, p) = a[i].overflowing_add(b[i]); let (s, q) = s.overflowing_add(c as u64); out[i] = s; c = p | q; } c }
    bits_wide_modulo(a, b: u64, out: u8) { a[..512].iter().fold(1u64, |s, &x| (s as u128 * x as u128 % 0xffff_ffff_0000_0001) as u64) }
    bits_ordering(a, b: u8, out: u8) { a.iter().zip(b).map(|(x, y)| match x.cmp(y) { std::cmp::Ordering::Less => 3, std::cmp::Ordering::Equal => 1, _ => 0 }).sum::<u32>() }
    bits_sort_unstable(a, b: u32, out: u32) { let v = &mut out[..1024]; v.copy_from_slice(&a[..1024]); v.sort_unstable(); 0 }
    bits_sort_by_key(a, b: u64, out: u64) { let v = &mut out[..1024]; v.copy_from_slice(&a[..1024]); v.sort_by_key(|x| *x as u16); 0 }
    bits_binary_search(a, b: u32, out: u32) { if out[1] == 0 { for (i, o) in out.iter_mut().enumerate() { *o = (i as u32) << 18; } } a[..256].iter().map(|x| out.binary_search(x).unwrap_or_else(|i| i)).sum::<usize>() }
    bits_heap(a, b: u32, out: u8) { let mut h = BinaryHeap::new(); for &x in &a[..1024] { h.push(x); } let mut s = 0u32; while let Some(x) = h.pop() { s = s.rotate_left(1) ^ x; } s }
    bits_hash_map(a, b: u8, out: u8) { let mut m = HashMap::<u32, u32, BuildHasherDefault<DefaultHasher>>::default(); for &x in &a[..1024] { *m.entry(x as u32).or_default() += 1; } m.len() }
    bits_btree(a, b: u8, out: u8) { let mut m = BTreeMap::<u32, u32>::new(); for &x in &a[..1024] { *m.entry(x as u32).or_default() += 1; } m.len() }
    bits_queue(a, b: u32, out: u8) { let mut q = VecDeque::new(); let mut s = 0u64; for &x in a { q.push_back(x); if q.len() > 20 { s += q.pop_front().unwrap() as u64; } } s }
    bits_retain(a, b: u32, out: u8) { let mut v = a.to_vec(); v.retain(|x| x & 15 != 0); v.dedup_by_key(|x| *x >> 28); v.len() }
    bits_enum(a, b: u8, out: u8) { let ops: Vec<Op> = (0..64).map(|i| match i * 7 % 11 % 4 { 0 => Op::Add(a[i] as i32), 1 => Op::Multiply(a[i] as i32), 2 => Op::Negate, _ => Op::Shift(a[i] & 3) }).collect(); let mut s = 1i32; for _ in 0..a.len() / 64 { for op in &ops { s = match *op { Op::Add(x) => s.wrapping_add(x), Op::Multiply(x) => s.wrapping_mul(x), Op::Negate => s.wrapping_neg(), Op::Shift(k) => s >> k }; } } s }
    bits_expression(a, b: u8, out: u8) { let e = grow(&a[..256]); (0..16).fold(0, |s, _| s ^ evaluate(std::hint::black_box(&e))) }
    text_chars(a, b: u8, out: u8) { text(a).chars().filter(|c| c.is_alphanumeric()).count() }
    text_split(a, b: u8, out: u8) { text(a).split_whitespace().map(|w| w.len() * w.len()).sum::<usize>() }
    text_parse(a, b: u8, out: u8) { text(a).split(' ').filter_map(|w| w.parse::<u32>().ok()).fold(0, u32::wrapping_add) }
    text_newlines(a, b: u8, out: u8) { a.iter().filter(|&&c| c == b'\n').count() }
    text_collect(a, b: u8, out: u8) { text(a).chars().rev().map(|c| c.to_ascii_uppercase()).collect::<String>().len() }
    text_distance(a, b: u8, out: usize) { let (a, b) = (&a[..a.len() / 32], &b[..b.len() / 32]); for j in 0..=b.len() { out[j] = j; } for (i, x) in a.iter().enumerate() { let mut corner = i; out[0] = i + 1; for (j, y) in b.iter().enumerate() { let best = (corner + (x != y) as usize).min(out[j] + 1).min(out[j + 1] + 1); corner = out[j + 1]; out[j + 1] = best; } } 0 }
    f32_cast(a, b: f32, out: u8) { for (o, x) in out.iter_mut().zip(a) { *o = (x * 300.0) as u8; } 0 }
    f32_fold_max(a, b: f32, out: u8) { a.iter().copied().fold(f32::MIN, f32::max).to_bits() }
    f64_distance(a, b: f64, out: f64) { for ((o, x), y) in out.iter_mut().zip(a).zip(b) { *o = (x.powi(2) + y.powi(2)).sqrt().clamp(0.2, 0.9); } 0 }
    f64_matrix(a, b: f64, out: f64) { let m = a.len() / 128; for i in 0..m { for j in 0..m { out[i * m + j] = (0..m).map(|k| a[i * m + k] * b[k * m + j]).sum(); } } 0 }
    f64_stencil(a, b: f64, out: f64) { for i in 1..a.len() - 1 { out[i] = (a[i - 1] + 2.0 * a[i] + a[i + 1]) / 4.0; } 0 }
}
