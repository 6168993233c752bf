//! What each tool's request does.

use std::os::unix::ffi::OsStrExt;

use tenure_vm::Thread;

use super::protocol::Request;
use crate::commands::{self, actions};
use crate::text::{Answer, Plain, reason};
use crate::{identity, threads};

pub(super) fn perform(thread: &mut Thread, request: &Request) -> Answer {
    let [first, second, third] = request.arguments.each_ref().map(|argument| argument.to_string_lossy());
    let is_live = |argument: &str| match argument {
        "" | "-live" => Ok(true),
        "-all" => Ok(false),
        other => Err(format!("Invalid argument to {} operation: {}", request.operation, Plain(other))),
    };
    match &*request.operation {
        "jcmd" => commands::run(thread, request.arguments[0].as_bytes()),
        "threaddump" => Ok(threads::dump(
            thread,
            threads::Style { synchronizers: first.contains('l'), extended: first.contains('e') },
        )),
        "datadump" => {
            crate::threads::print_dump(thread);
            Ok(String::new())
        }
        "inspectheap" => {
            let histogram = actions::histogram(thread, is_live(&first)?);
            // JDK 11's `jmap` passes a number of threads here, and later ones a file.
            if second.is_empty() || second.parse::<u32>().is_ok() {
                return Ok(histogram);
            }
            let written = thread.blocking(|| {
                let mut file = std::fs::File::create_new(&request.arguments[1])?;
                std::io::Write::write_all(&mut file, histogram.as_bytes())
            });
            written.map_err(|error| format!("Unable to create {second}: {}", reason(&error)))?;
            Ok(format!("Heap inspection file created: {second}\n"))
        }
        "dumpheap" if first.is_empty() => Err("No dump file specified".into()),
        "dumpheap" => actions::dump_heap(
            thread,
            request.arguments[0].clone().into(),
            is_live(&second)?,
            Some(&*third).filter(|it| !it.is_empty()),
        ),
        "printflag" => {
            let option = tenure_jdk::vm_options().into_iter().find(|option| option.name == first);
            Ok(option.map_or_else(|| format!("no such flag '{}'", Plain(&first)), |option| identity::spell(&option))
                + "\n")
        }
        "setflag" => actions::set_flag(&first, &second),
        "properties" => actions::system_properties(thread),
        "load" => Err("tenure does not support agents".into()),
        other => Err(format!("Operation {} not recognized!", Plain(other))),
    }
}
