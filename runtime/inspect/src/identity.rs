//! Which VM this is, and how it was started.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::LazyLock;
use std::time::SystemTime;

use tenure_jdk::settings;

use crate::text::{Plain, local};

/// When the launch began.
pub(crate) fn start_time() -> SystemTime {
    static START: LazyLock<SystemTime> = LazyLock::new(|| SystemTime::now() - tenure_jdk::uptime());
    *START
}

/// A system property as the VM gave it to the class library, or else nothing.
pub(crate) fn property(name: &str) -> String {
    let found = settings().properties.iter().rfind(|(other, _)| other == name);
    found.map(|(_, value)| value.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The version of the JDK whose class library runs, such as `17.0.15`.
pub(crate) fn jdk_version() -> &'static str {
    &settings().jdk.version
}

/// The VM's name, version and mode, as in the head of a thread dump.
pub(crate) fn banner() -> String {
    format!("{} ({} {})", property("java.vm.name"), property("java.vm.version"), property("java.vm.info"))
}

/// The flags that the VM was given.
pub(crate) fn arguments() -> String {
    settings().vm_arguments.iter().map(|argument| argument.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// The text of `VM.command_line`.
pub(crate) fn command_line() -> String {
    let [command, class_path, launcher] = ["sun.java.command", "java.class.path", "sun.java.launcher"].map(property);
    format!(
        "VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\nLauncher Type: {launcher}\n",
        Plain(arguments()),
        Plain(command),
        Plain(class_path)
    )
}

/// A setting as a flag would give it.
pub(crate) fn spell(option: &tenure_jdk::VmOption) -> String {
    match option.is_switch() {
        true => format!("-XX:{}{}", if option.value == "true" { '+' } else { '-' }, option.name),
        false => format!("-XX:{}={}", option.name, Plain(&option.value)),
    }
}

/// The settings that do not have their defaults, as flags.
pub(crate) fn changed_flags() -> String {
    let changed = tenure_jdk::vm_options().into_iter().filter(|option| option.origin != "DEFAULT");
    changed.map(|option| spell(&option)).collect::<Vec<_>>().join(" ")
}

/// `pattern` with the process id for `%p`, the time of the launch for `%t` if `with_time`, and `%` for `%%`.
pub(crate) fn expand(pattern: &OsStr, with_time: bool) -> OsString {
    let (mut expanded, mut rest) = (Vec::new(), pattern.as_bytes());
    while let [first, after @ ..] = rest {
        let replacement = match rest {
            [b'%', b'p', ..] => std::process::id().to_string(),
            [b'%', b't', ..] if with_time => local(start_time()).strftime("%F_%H-%M-%S").to_string(),
            [b'%', b'%', ..] => "%".to_owned(),
            _ => {
                expanded.push(*first);
                rest = after;
                continue;
            }
        };
        expanded.extend(replacement.bytes());
        rest = &rest[2..];
    }
    OsString::from_vec(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percent_signs_are_expanded_once() {
        let expected = format!("{}-%p-%t-%x%", std::process::id());
        assert_eq!(expand("%p-%%p-%t-%x%".as_ref(), false), OsString::from(expected));
    }
}
