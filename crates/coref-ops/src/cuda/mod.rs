//! The ops that do most of the arithmetic, on an NVIDIA GPU.
//!
//! Tensors stay in main memory between ops. Being fused, an op takes and gives little: what is
//! large, such as a hidden layer for every pair, lives and dies on the GPU.

mod attention;
mod ffnn;
mod gpu;
mod kernels;
mod lstm;
mod rows;
mod spans;

pub(crate) use self::attention::self_attention;
pub(crate) use self::ffnn::ffnn;
pub(crate) use self::gpu::{Buffer, Gpu};
pub(crate) use self::lstm::bilstm;
pub(crate) use self::spans::{pair_dot, span_pool, span_softmax};
