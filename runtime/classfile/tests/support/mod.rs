//! What the tests share.

use std::path::PathBuf;
use std::{env, fs};

use tenure_classfile::{Checks, ClassFile, Image, Utf8};

/// The JDK that `JAVA_HOME` names, or else the one whose `java` is on the path.
pub fn java_home() -> PathBuf {
    let on_path = || {
        let java = env::split_paths(&env::var_os("PATH")?).find_map(|dir| fs::canonicalize(dir.join("java")).ok())?;
        Some(java.parent()?.parent()?.to_path_buf())
    };
    env::var_os("JAVA_HOME").map(PathBuf::from).or_else(on_path).expect("a JDK is installed")
}

/// That JDK's image.
pub fn image() -> Image {
    Image::open(java_home().join("lib/modules")).unwrap()
}

/// The checks that the image's own release would make.
pub fn full_checks(image: &Image) -> Checks {
    let (_, object) = image.find_class(Utf8::new(b"java/lang/Object")).unwrap().unwrap();
    Checks::Full { max_major: ClassFile::parse(object, Checks::Trusted).unwrap().version.major, preview: true }
}
