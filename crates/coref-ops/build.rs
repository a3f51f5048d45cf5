//! Compiles the CUDA kernels to PTX, so that running them needs only the driver.

use std::env;
use std::path::Path;
use std::process::Command;

const KERNELS: &str = "src/cuda/kernels.cu";

fn main() {
    println!("cargo::rerun-if-changed={KERNELS}");
    if env::var_os("CARGO_FEATURE_CUDA").is_none() {
        return;
    }
    println!("cargo::rerun-if-env-changed=NVCC");
    let nvcc = env::var_os("NVCC").unwrap_or("nvcc".into());
    let ptx = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("kernels.ptx");
    let options = ["--ptx", "--gpu-architecture=compute_75", "--std=c++17", KERNELS, "-o"];
    match Command::new(&nvcc).args(options).arg(ptx).status() {
        Ok(status) if status.success() => {}
        Ok(status) => panic!("{nvcc:?} failed on {KERNELS}: {status}"),
        Err(error) => {
            panic!("the `cuda` feature needs nvcc, on PATH or in NVCC: {nvcc:?}: {error}")
        }
    }
}
