//! The commands of `-XX:OnOutOfMemoryError` and `-XX:OnError`.

use std::ffi::OsString;
use std::process::Command;

use tenure_jdk::print;

use crate::identity::expand;
use crate::text::reason;

/// Runs each of `commands`, which `flag` gave, and waits for it.
pub(crate) fn run(flag: &str, commands: &[OsString]) {
    for command in commands {
        let expanded = expand(command, false);
        print(format_args!(
            "# -XX:{flag}=\"{}\"\n#   Executing /bin/sh -c \"{}\"...\n",
            command.display(),
            expanded.display()
        ));
        if let Err(error) = Command::new("/bin/sh").arg("-c").arg(expanded).status() {
            print(format_args!("# Cannot run /bin/sh: {}\n", reason(&error)));
        }
    }
}
