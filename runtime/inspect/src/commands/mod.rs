//! The commands of `jcmd`.

pub(crate) mod actions;
mod arguments;
pub(crate) mod loaders;
mod table;

use tenure_vm::Thread;

use self::arguments::{Arguments, Kind, Parameter};
use self::table::COMMANDS;
use crate::text::{Answer, Plain, put, split_quoted};

struct Command {
    name: &'static str,
    about: &'static str,
    /// What it costs the program.
    impact: &'static str,
    parameters: &'static [Parameter],
    run: fn(&mut Thread, &Arguments) -> Answer,
}

/// Commands of HotSpot's whose features tenure lacks, by the start of their names.
const LACKING: [(&str, &str); 3] =
    [("JFR.", "Flight Recorder"), ("JVMTI.", "agents"), ("ManagementAgent.", "starting the JMX agent from outside")];

/// Runs each line of `script`.
pub(crate) fn run(thread: &mut Thread, script: &[u8]) -> Answer {
    let outputs = script.split(|&byte| byte == b'\n').map(|line| {
        let mut words = split_quoted(line, b' ', b"\"'")?.into_iter().filter(|word| !word.is_empty());
        let Some(name) = words.next() else { return Ok(String::new()) };
        let command = find(&String::from_utf8_lossy(&name))?;
        (command.run)(thread, &Arguments::parse(command.parameters, words)?)
    });
    outputs.collect::<Answer>().map_err(|cause| format!("java.lang.IllegalArgumentException: {}", Plain(cause)))
}

fn find(name: &str) -> Result<&'static Command, String> {
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
        match LACKING.iter().find(|(start, _)| name.starts_with(start)) {
            Some((_, feature)) => format!("Unknown diagnostic command: tenure does not support {feature}"),
            None => "Unknown diagnostic command".into(),
        }
    })
}

fn help(_: &mut Thread, arguments: &Arguments) -> Answer {
    let Some(name) = arguments.text("command") else {
        let describe = |command: &Command| match arguments.is_on("-all") {
            true => format!("{}\n\t{}\n\n", command.name, command.about),
            false => format!("{}\n", command.name),
        };
        let list: String = COMMANDS.iter().map(describe).collect();
        return Ok(format!(
            "The following commands are available:\n{list}\nFor more information about a specific command use 'help <command>'.\n"
        ));
    };
    let Ok(Command { name, about, impact, parameters, .. }) = find(&name) else {
        return Ok(format!("Help unavailable : '{}' : No such command\n", Plain(name)));
    };
    let mut text = format!("{name}\n{about}\n\nImpact: {impact}\n\nSyntax : {name}");
    for Parameter { name, kind, .. } in *parameters {
        text += &match kind {
            Kind::Switch => format!(" [{name}]"),
            Kind::Named => format!(" [{name}=<value>]"),
            Kind::Optional => format!(" [<{name}>]"),
            Kind::Mandatory => format!(" <{name}>"),
        };
    }
    text += "\n";
    parameters.iter().for_each(|parameter| put!(text, "\t{} : {}", parameter.name, parameter.about));
    Ok(text)
}
