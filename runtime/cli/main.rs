//! The `tenure` executable.
//!
//! If SIGSEGV or SIGBUS has its default action at the start, Rust's runtime maps a signal stack in each thread that it starts,
//! and aborts if it cannot. The VM must outlive a helper thread that starts when memory is short. So the two are ignored until
//! `main`, which changes nothing for a real fault.

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = handle_faults::<{ libc::SIG_IGN }>;

extern "C" fn handle_faults<const ACTION: usize>() {
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the action is no function, and there is no other thread yet.
        unsafe { libc::signal(signal, ACTION) };
    }
}

fn main() -> std::process::ExitCode {
    handle_faults::<{ libc::SIG_DFL }>();
    tenure_cli::main()
}
