//! Real programs, each given real work. A folder has the `args`, the Debian `packages` and HotSpot's `expected.out`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::outcome;
use crate::support::{JDK, build, scratch, source, tenure_in};

fn run(name: &str) {
    let (folder, work) = (source("programs").join(name), scratch(name));
    let text = fs::read_to_string(folder.join("args")).unwrap();
    let text = text
        .replace("@CLASSES@", "classes")
        .replace("@TMP@", work.to_str().unwrap())
        .replace("@HERE@", folder.to_str().unwrap());
    let arguments: Vec<_> = text.lines().collect();
    let class_path = arguments[1];
    if class_path.split(':').any(|entry| entry.ends_with(".jar") && !Path::new(entry).exists()) {
        let packages = fs::read_to_string(folder.join("packages")).unwrap();
        assert!(std::env::var_os("CI").is_none(), "{name} needs {packages}");
        return eprintln!("{name} was not run: it needs {packages}");
    }
    for file in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "java") {
            let flags = ["-proc:none", "-encoding", "UTF-8", "-d", "classes", "-cp", class_path];
            build(Command::new(JDK.join("bin/javac")).args(flags).arg(file).current_dir(&work));
        }
    }
    let (code, stdout, stderr) = outcome(tenure_in(&work, "-Xmx256m").args(arguments));
    assert_eq!((code, stdout), (0, fs::read_to_string(folder.join("expected.out")).unwrap()), "{stderr}");
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

programs!(h2 javac rhino tomcat);
