//! The `coref` command.

// The system's allocator hands large tensors back to the kernel, and faults them in again for the next.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    coref_cli::run(std::env::args_os()).into()
}
