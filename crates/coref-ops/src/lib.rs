//! Fused candle ops with their gradients. Reached through `coref`; not a stable interface.
//!
//! Each op takes `f32` tensors, records itself in candle's graph when an input needs a gradient,
//! picks its SIMD at run time and spreads its work over the current rayon pool. Results depend on
//! the inputs and the pool's size alone, never on timing. In a pool from [`threads_on`] a GPU, the
//! costly ops run there instead, and sum in no fixed order.
//!
//! ```
//! use candle_core::{Device, Tensor, Var};
//! use coref_ops::{Term, Weights, sum_terms};
//!
//! let input = Tensor::new(&[[1f32, 2.]], &Device::Cpu)?;
//! let matrix = Var::new(&[[3f32], [4.]], &Device::Cpu)?;
//! let weights = Weights::new(matrix.as_tensor().clone());
//! let output = sum_terms(vec![Term::dense(&input, &weights)])?;
//! assert_eq!(output.to_vec2::<f32>()?, [[11.]]);
//!
//! let gradients = output.backward()?;
//! assert_eq!(gradients.get(&matrix).unwrap().to_vec2::<f32>()?, [[1.], [2.]]);
//! # Ok::<(), candle_core::Error>(())
//! ```

mod activation;
mod adam;
mod attention;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod ffnn;
mod graph;
mod loss;
mod lstm;
mod norm;
mod pairs;
mod spans;
mod term;
mod weights;

pub use activation::{Activation, Dropout, activate, add_branch, reverse_gradient};
pub use adam::{AdamStep, Moments, squared_norm};
pub use attention::self_attention;
pub use device::{Device, ParseDeviceError, threads_on};
pub use ffnn::{Layer, ffnn, sum_terms};
pub use loss::{Answer, antecedent_loss, binary_cross_entropy, cross_entropy};
pub use lstm::{Gates, LstmDirection, bilstm};
pub use norm::{layer_norm, scale_columns};
pub use pairs::{SharedWord, dot_table, pair_dot, shared_attention};
pub use spans::{Ranges, span_max, span_pool, span_softmax};
pub use term::{Indices, Term};
pub use weights::{Precision, Weights};
