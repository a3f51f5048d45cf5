//! A function for each kernel of `kernels.cu`.
//!
//! Kernels check no bounds. The ops check every shape and index before they come here.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, bail};
use cudarc::driver::{
    CudaFunction, CudaModule, DeviceRepr, DriverError, LaunchConfig, PushKernelArg,
};

use super::gpu::failure;
use super::rows::{Mask, Rows};
use super::{Buffer, Gpu};

const THREADS: u32 = 256;
const LSTM_THREADS: u32 = 512;
const TILE: usize = 64;
/// A product with few tiles shares its depth among about this many blocks, to fill the GPU.
const BLOCKS: usize = 1024;
const LEAST_SHARE: usize = 128;

pub struct Kernels {
    add_rows: CudaFunction,
    dot_rows: CudaFunction,
    add_product: CudaFunction,
    softmax: CudaFunction,
    softmax_back: CudaFunction,
    lstm_forward: CudaFunction,
    lstm_back: CudaFunction,
}

impl Kernels {
    pub fn new(module: &Arc<CudaModule>) -> std::result::Result<Self, DriverError> {
        Ok(Self {
            add_rows: module.load_function("add_rows")?,
            dot_rows: module.load_function("dot_rows")?,
            add_product: module.load_function("add_product")?,
            softmax: module.load_function("softmax")?,
            softmax_back: module.load_function("softmax_back")?,
            lstm_forward: module.load_function("lstm_forward")?,
            lstm_back: module.load_function("lstm_back")?,
        })
    }
}

/// Runs of values, whose results lie end to end.
pub struct Runs {
    /// The start, length and first slot of each.
    table: Buffer<u32>,
    count: usize,
    pub slots: usize,
}

/// What one direction of an LSTM keeps for its backward pass.
pub struct Lstm {
    pub sentences: Runs,
    pub gates: Buffer,
    pub last_h: Buffer,
    pub last_c: Buffer,
    pub hidden: usize,
    pub columns: usize,
    pub direction: usize,
    pub mask: Mask,
}

#[repr(C)]
struct LstmArgument([u64; 4], [u32; 3], Mask);

impl Lstm {
    fn argument(&self) -> LstmArgument {
        let [gates, h, c] = [&self.gates, &self.last_h, &self.last_c].map(Buffer::address);
        let sizes = [self.hidden, self.columns, self.direction].map(|size| size as u32);
        LstmArgument([self.sentences.table.address(), gates, h, c], sizes, self.mask)
    }
}

// SAFETY: it is plain numbers, laid out as `Lstm` of `kernels.cu`.
unsafe impl DeviceRepr for LstmArgument {}
// SAFETY: it is plain numbers, laid out as `Rows` of `kernels.cu`.
unsafe impl DeviceRepr for Rows<'_> {}

fn narrow(size: usize) -> Result<u32> {
    match i32::try_from(size) {
        Ok(size) => Ok(size.cast_unsigned()),
        Err(_) => bail!("{size} values are too many for a CUDA kernel"),
    }
}

/// The grid with a thread for each of `count` things.
fn covering(count: usize) -> [usize; 3] {
    [count.div_ceil(THREADS as usize), 1, 1]
}

macro_rules! launch {
    ($gpu:ident.$kernel:ident, $grid:expr, $threads:expr, $($argument:expr),+) => {{
        let [x, y, z]: [usize; 3] = $grid;
        let config = LaunchConfig {
            grid_dim: (narrow(x)?, narrow(y)?, narrow(z)?),
            block_dim: ($threads, 1, 1),
            shared_mem_bytes: 0,
        };
        // SAFETY: the arguments follow the kernel's signature, and their buffers outlive the call.
        // Freeing a buffer waits for the stream.
        let run = || unsafe {
            $gpu.stream.launch_builder(&$gpu.kernels.$kernel)$(.arg(&$argument))+.launch(config)
        };
        if x * y * z == 0 { Ok(()) } else { run().map(drop).map_err(failure) }
    }};
}

impl Gpu {
    /// Adds `from` to `out`, through the adjoint of `to`.
    pub(super) fn add_rows(
        &self,
        (out, to): (&Buffer, Rows<'_>),
        from: Rows<'_>,
        [rows, columns]: [usize; 2],
    ) -> Result<()> {
        let (grid, rows, columns) = (covering(rows * columns), narrow(rows)?, narrow(columns)?);
        launch!(self.add_rows, grid, THREADS, out.address(), to, from, rows, columns)
    }

    /// The dot product of each row of `a` with that of `b`.
    pub(super) fn dot_rows(
        &self,
        a: Rows<'_>,
        b: Rows<'_>,
        [rows, columns]: [usize; 2],
    ) -> Result<Buffer> {
        let (out, grid) = (self.zeros(rows)?, covering(rows));
        let (rows, columns) = (narrow(rows)?, narrow(columns)?);
        launch!(self.dot_rows, grid, THREADS, out.address(), a, b, rows, columns)?;
        Ok(out)
    }

    /// Adds `a × b` to `out`, through the adjoint of `to`.
    pub(super) fn add_product(
        &self,
        to: (&Buffer, Rows<'_>),
        operands: [Rows<'_>; 2],
        sizes: [usize; 3],
    ) -> Result<()> {
        self.add_products(1, to, operands, sizes)
    }

    /// The same for each matrix of a batch.
    pub(super) fn add_products(
        &self,
        batch: usize,
        (out, to): (&Buffer, Rows<'_>),
        [a, b]: [Rows<'_>; 2],
        [rows, depth, columns]: [usize; 3],
    ) -> Result<()> {
        let tiles = rows.div_ceil(TILE) * columns.div_ceil(TILE);
        let shares = (BLOCKS / (tiles * batch).max(1)).min(depth / LEAST_SHARE).max(1);
        let (rows, depth, columns) = (narrow(rows)?, narrow(depth)?, narrow(columns)?);
        let grid = [tiles, shares, batch];
        launch!(self.add_product, grid, THREADS, out.address(), to, a, b, rows, depth, columns)
    }

    pub(super) fn runs(&self, runs: impl IntoIterator<Item = Range<usize>>) -> Result<Runs> {
        let (mut table, mut slots) = (Vec::new(), 0);
        for run in runs {
            table.extend([narrow(run.start)?, narrow(run.len())?, narrow(slots)?]);
            slots += run.len();
        }
        Ok(Runs { table: self.upload(&table)?, count: table.len() / 3, slots })
    }

    pub(super) fn softmax(&self, scores: &Buffer, runs: &Runs) -> Result<Buffer> {
        let (out, grid, count) = (self.zeros(runs.slots)?, covering(runs.count), runs.count as u32);
        let table = runs.table.address();
        launch!(self.softmax, grid, THREADS, out.address(), scores.address(), table, count)?;
        Ok(out)
    }

    pub(super) fn softmax_back(
        &self,
        d_scores: &Buffer,
        shares: &Buffer,
        gradient: &Buffer,
        runs: &Runs,
    ) -> Result<()> {
        let [out, shares, gradient] = [d_scores, shares, gradient].map(Buffer::address);
        let (grid, table, count) = (covering(runs.count), runs.table.address(), runs.count as u32);
        launch!(self.softmax_back, grid, THREADS, out, shares, gradient, table, count)
    }

    pub(super) fn lstm_forward(
        &self,
        out: &Buffer,
        lstm: &Lstm,
        recurrent: &Buffer,
        initial: &Buffer,
    ) -> Result<()> {
        let [out, recurrent, initial] = [out, recurrent, initial].map(Buffer::address);
        let grid = [lstm.sentences.count, 1, 1];
        launch!(self.lstm_forward, grid, LSTM_THREADS, out, lstm.argument(), recurrent, initial)
    }

    pub(super) fn lstm_back(
        &self,
        [d_gates, carried]: [&Buffer; 2],
        lstm: &Lstm,
        transposed_recurrent: &Buffer,
        gradient: &Buffer,
    ) -> Result<()> {
        let [out, carried, weights, gradient] =
            [d_gates, carried, transposed_recurrent, gradient].map(Buffer::address);
        let grid = [lstm.sentences.count, 1, 1];
        launch!(
            self.lstm_back,
            grid,
            LSTM_THREADS,
            out,
            carried,
            lstm.argument(),
            weights,
            gradient
        )
    }
}

/// A buffer to add to, as a plain matrix of this width.
pub fn plain(buffer: &Buffer, width: usize) -> (&Buffer, Rows<'_>) {
    (buffer, Rows::new(buffer, width))
}
