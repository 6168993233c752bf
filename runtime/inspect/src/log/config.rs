//! The syntax of `-Xlog`, and of the flags that came before it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::decorators::{DECORATORS, Decorators};
use super::file::LogFile;
use super::output::{Message, Output, Sink};
use super::tags::Selection;
use super::{LOGS, Level, Logs, TagSet, change, write};
use crate::identity::expand;
use crate::text::{put, reason, split_quoted};

/// Applies what follows `-Xlog:`, or says what is wrong with it.
pub fn configure(text: &OsStr) -> Result<(), String> {
    match text.as_bytes() {
        b"disable" => change(|logs| {
            logs.outputs.drain(2..).for_each(|file| file.ask(Message::Flush));
            logs.outputs.iter_mut().for_each(|output| output.levels.fill(Level::Off));
            Ok(())
        }),
        b"async" => change(|logs| {
            logs.is_async = true;
            logs.outputs.iter_mut().try_for_each(start_writer)
        }),
        text => {
            let parts = split_quoted(text, b':', b"\"")?;
            if parts.len() > 4 {
                return Err("Too many colons. Put a file's name in double quotes if it has one.".into());
            }
            let part = |index| parts.get(index).map_or(&[][..], Vec::as_slice);
            let [what, decorators, options] = [0, 2, 3].map(|index| String::from_utf8_lossy(part(index)));
            configure_parts(&what, OsStr::from_bytes(part(1)), &decorators, &options)
        }
    }
}

fn start_writer(output: &mut Output) -> Result<(), String> {
    output
        .start_writer()
        .map_err(|error| format!("Cannot start a thread to write '{}': {}", output.name, reason(&error)))
}

/// Sends the messages that `what` selects to `output`. An empty part has its default.
pub(crate) fn configure_parts(what: &str, output: &OsStr, decorators: &str, options: &str) -> Result<(), String> {
    let written = if what.is_empty() { "all" } else { what }.split(',');
    let selections = written.clone().map(str::parse).collect::<Result<Vec<Selection>, _>>()?;
    let decorators: Decorators = decorators.parse()?;
    let is_new = change(|logs| {
        let known = logs.outputs.len();
        let index = logs.find_or_open(output, options)?;
        let output = &mut logs.outputs[index];
        output.decorators = decorators;
        for selection in &selections {
            let matched = TagSet::ALL.into_iter().filter(|&set| selection.matches(set));
            matched.for_each(|set| output.levels[set as usize] = selection.level);
        }
        Ok::<_, String>(index == known)
    })?;
    if !is_new && !options.is_empty() {
        write(TagSet::Logging, Level::Warning, "Output options for existing outputs are ignored.");
    }
    for (text, selection) in written.zip(selections) {
        if selection.level < Level::Warning && !TagSet::ALL.into_iter().any(|set| selection.matches(set)) {
            let text = text.split('=').next().unwrap_or_default();
            let warning = format_args!("No tag set matches selection: {text}. -Xlog:help lists those that tenure has.");
            write(TagSet::Logging, Level::Warning, warning);
        }
    }
    Ok(())
}

impl Logs {
    fn find_or_open(&mut self, output: &OsStr, options: &str) -> Result<usize, String> {
        let written = output.to_string_lossy();
        if let Some(number) = written.strip_prefix('#') {
            let index = number.parse().ok().filter(|&index| index < self.outputs.len());
            return index.ok_or_else(|| format!("Invalid output index '{written}'"));
        }
        let pattern = match (output.as_bytes().strip_prefix(b"file="), written.split_once('=')) {
            (Some(pattern), _) => OsStr::from_bytes(pattern),
            (None, Some((kind, _))) => return Err(format!("Unsupported log output type: {kind}")),
            (None, None) if matches!(&*written, "" | "stdout") => return Ok(0),
            (None, None) if written == "stderr" => return Ok(1),
            (None, None) => output,
        };
        let name = format!("file={}", pattern.display());
        if let Some(index) = self.outputs.iter().position(|output| output.name == name) {
            return Ok(index);
        }
        let path = expand(pattern, true);
        let file = LogFile::open(path.as_ref(), options.parse()?)
            .map_err(|error| format!("Error opening log file '{}': {}", path.display(), reason(&error)))?;
        let mut output = Output::new(&name, Sink::File(file));
        start_writer(&mut output)?;
        self.outputs.push(output);
        Ok(self.outputs.len() - 1)
    }
}

/// The flags for GC logs that are older than `-Xlog`.
pub struct LegacyGcLog {
    /// `-XX:+PrintGC`.
    pub print: bool,
    /// `-XX:+PrintGCDetails`.
    pub details: bool,
    /// `-Xloggc`.
    pub file: Option<OsString>,
}

impl LegacyGcLog {
    /// Sets up the log that they ask for, if any.
    pub fn configure(&self) -> Result<(), String> {
        let deprecated = |flag: &str, replacement: &str| {
            write(
                TagSet::Gc,
                Level::Warning,
                format_args!("{flag} is deprecated. Will use -Xlog:{replacement} instead."),
            );
        };
        let mut output = OsString::new();
        if let Some(file) = &self.file {
            deprecated("-Xloggc", &format!("gc:{}", file.display()));
            output.extend(["file=".as_ref(), file.as_os_str()]);
        }
        for (_, flag, what) in [(self.print, "-XX:+PrintGC", "gc"), (self.details, "-XX:+PrintGCDetails", "gc*")]
            .into_iter()
            .filter(|row| row.0)
        {
            deprecated(flag, what);
        }
        match self.print || self.details || self.file.is_some() {
            true => configure_parts(if self.details { "gc*" } else { "gc" }, &output, "", ""),
            false => Ok(()),
        }
    }
}

fn vocabulary() -> String {
    let decorators = DECORATORS.map(|(name, short, _)| format!("{name} ({short})"));
    let mut text = format!("Available log levels: {}\n", Level::ALL.map(Level::name).join(", "));
    put!(text, "Available log decorators: {}, none\nAvailable tag sets:", decorators.join(", "));
    TagSet::ALL.iter().for_each(|set| put!(text, " {:16} {}", set.name().replace(',', "+"), set.about()));
    text
}

/// The text of `-Xlog:help`.
pub fn help() -> String {
    format!(
        "-Xlog Usage: -Xlog[:[selections][:[output][:[decorators][:output-options]]]]

 selections      tag[+tag...][*][=level], separated by commas. A * also matches sets with further tags.
 output          stdout (the default), stderr or file=<name>, in which %p is the process id and %t the time.
 decorators      separated by commas. The default is uptime,level,tags.
 output-options  filecount=<n>,filesize=<size>. The default keeps 5 old files of 20m.

 -Xlog:disable turns off every log before it, warnings too. -Xlog:async drops lines rather than wait.

{}
Example: -Xlog:gc*,gc+age=trace,safepoint:file=gc.log:time,tags:filecount=10,filesize=50m
",
        vocabulary()
    )
}

/// The text of `VM.log list`.
pub(crate) fn describe() -> String {
    let mut text = vocabulary() + "Log output configuration:\n";
    for (index, output) in LOGS.lock().outputs.iter().enumerate() {
        let usual = Level::ALL.into_iter().max_by_key(|level| output.levels.iter().filter(|it| *it == level).count());
        let usual = usual.unwrap_or(Level::Off);
        let others = TagSet::ALL.into_iter().zip(output.levels).filter(|&(_, level)| level != usual);
        let others: String =
            others.map(|(set, level)| format!(",{}={}", set.name().replace(',', "+"), level.name())).collect();
        put!(text, " #{index}: {} all={}{others} {}", output.name, usual.name(), output.decorators.names());
    }
    text
}
