//! Tells the interpreter whether the compiler will turn its tail calls into jumps.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let optimised = std::env::var("OPT_LEVEL").is_ok_and(|level| matches!(&*level, "2" | "3"));
    // The checks that come with debug assertions take the addresses of locals, and then a call cannot be a jump.
    let optimised = optimised && std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    println!("cargo::rustc-env=TENURE_DISPATCH={}", if optimised { "threaded" } else { "" });
}
