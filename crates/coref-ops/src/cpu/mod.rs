//! Arithmetic on slices, which the ops are built from.

mod byte;
mod float;
mod integer;
pub mod math;
pub mod matmul;

/// Runs `work` compiled for the widest SIMD that this processor has.
///
/// Only inlined code gains from it: mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
