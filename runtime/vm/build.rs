//! Tells the interpreter whether the compiler will turn its tail calls into jumps.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let optimised = std::env::var("OPT_LEVEL").is_ok_and(|level| matches!(&*level, "1" | "2" | "3"));
    println!("cargo::rustc-env=TENURE_DISPATCH={}", if optimised { "threaded" } else { "" });
}
