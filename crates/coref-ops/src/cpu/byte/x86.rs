//! The kernels for AVX2 and AVX-512, each with and without VNNI, from one body.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Block, GROUP, Sums};

type AddSums = unsafe fn(&mut [Sums], &[[u8; GROUP]], &[Block]);

/// A kernel that this processor can run.
#[derive(Clone, Copy)]
pub struct Kernel(AddSums);

impl Kernel {
    /// The least value of the left operand's bytes: these kernels read them as unsigned.
    pub(super) const LEAST: i32 = 0;

    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let (narrow, wide) =
            (is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512bw"));
        let kernels: [(bool, AddSums); 4] = [
            (wide && is_x86_feature_detected!("avx512vnni"), avx512_vnni),
            (narrow && is_x86_feature_detected!("avxvnni"), avx_vnni),
            (wide, avx512),
            (narrow, avx2),
        ];
        kernels.into_iter().filter_map(|(runs, kernel)| runs.then_some(Self(kernel)))
    }

    /// Adds each row's products with a panel. `left` has each group of every row in turn.
    pub(super) fn add_sums(self, sums: &mut [Sums], left: &[[u8; GROUP]], panel: &[Block]) {
        // SAFETY: only `available` makes a kernel, after finding the features that it needs.
        unsafe { self.0(sums, left, panel) }
    }
}

/// A block stays in registers while every row passes it, so the weights are read only once.
macro_rules! kernel {
    ($name:ident, $features:literal, [$vector:ty; $count:literal], $splat:ident, $add_group:expr) => {
        #[target_feature(enable = $features)]
        fn $name(sums: &mut [Sums], left: &[[u8; GROUP]], panel: &[Block]) {
            for (block, rows) in panel.iter().zip(left.chunks_exact(sums.len())) {
                // A large matrix comes from memory. An address past its end is harmless here.
                let next = std::ptr::from_ref(block).wrapping_add(2).cast::<i8>();
                for line in 0..4 {
                    _mm_prefetch::<_MM_HINT_T0>(next.wrapping_add(64 * line));
                }
                let weights: [[$vector; $count]; 4] = pulp::cast(block.0);
                for (Sums(sums), row) in sums.iter_mut().zip(rows) {
                    let [a, b, c, d]: [i32; 4] = pulp::cast(*row);
                    let inputs = [$splat(a), $splat(b), $splat(c), $splat(d)];
                    let mut vectors: [$vector; $count] = pulp::cast(*sums);
                    for at in 0..$count {
                        let weights =
                            [weights[0][at], weights[1][at], weights[2][at], weights[3][at]];
                        vectors[at] = $add_group(vectors[at], inputs, weights);
                    }
                    *sums = pulp::cast(vectors);
                }
            }
        }
    };
}

/// Widens once for a whole group, which the weights' rounding leaves room for.
macro_rules! by_words {
    ($pairs:ident, $add_words:ident, $widen:ident, $splat:ident, $add:ident) => {
        |sum, [a, b, c, d]: [_; 4], [e, f, g, h]: [_; 4]| {
            let first = $add_words($pairs(a, e), $pairs(b, f));
            let words = $add_words(first, $add_words($pairs(c, g), $pairs(d, h)));
            $add(sum, $widen(words, $splat(1)))
        }
    };
}

macro_rules! by_dots {
    ($dot:ident) => {
        |sum, [a, b, c, d]: [_; 4], [e, f, g, h]: [_; 4]| {
            $dot($dot($dot($dot(sum, a, e), b, f), c, g), d, h)
        }
    };
}

kernel!(
    avx2,
    "avx2",
    [__m256i; 2],
    _mm256_set1_epi32,
    by_words!(
        _mm256_maddubs_epi16,
        _mm256_add_epi16,
        _mm256_madd_epi16,
        _mm256_set1_epi16,
        _mm256_add_epi32
    )
);
kernel!(
    avx512,
    "avx512bw",
    [__m512i; 1],
    _mm512_set1_epi32,
    by_words!(
        _mm512_maddubs_epi16,
        _mm512_add_epi16,
        _mm512_madd_epi16,
        _mm512_set1_epi16,
        _mm512_add_epi32
    )
);
kernel!(
    avx_vnni,
    "avx2,avxvnni",
    [__m256i; 2],
    _mm256_set1_epi32,
    by_dots!(_mm256_dpbusd_avx_epi32)
);
kernel!(avx512_vnni, "avx512vnni", [__m512i; 1], _mm512_set1_epi32, by_dots!(_mm512_dpbusd_epi32));
