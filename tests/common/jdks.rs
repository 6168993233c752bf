//! The JDKs under test.

use std::env;
use std::sync::LazyLock;

use tenure_jdk::{Installation, find_jdk};

/// The JDK that the executable finds by itself, and then those whose folders `TENURE_TEST_JDKS` lists, as `PATH` would.
/// Of each release, only the first counts.
pub static JDKS: LazyLock<Vec<Installation>> = LazyLock::new(|| {
    let listed = env::var_os("TENURE_TEST_JDKS").unwrap_or_default();
    let homes = env::split_paths(&listed).filter(|home| !home.as_os_str().is_empty()).map(Some);
    let mut jdks: Vec<Installation> = Vec::new();
    for home in [None].into_iter().chain(homes) {
        let jdk = find_jdk(home.as_deref()).unwrap_or_else(|error| panic!("{error}"));
        if jdks.iter().all(|other| other.release.feature != jdk.release.feature) {
            jdks.push(jdk);
        }
    }
    jdks
});
