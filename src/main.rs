//! The `break-time` program.

fn main() -> std::process::ExitCode {
    break_time::commands::run(&Vec::from_iter(std::env::args_os())).into()
}

/// musl's own allocator asks the kernel for every new size of block, which slows each hook call.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
