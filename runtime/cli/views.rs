//! `tenure report`, `tenure watch` and `tenure step`, which run a program as `tenure` alone does.

use std::path::PathBuf;

use tenure_inspect::StepOptions;

use crate::flags::FlagError;
use crate::launch::{CommandLine, text};
use crate::{emit, help};

/// How the program is to be shown.
pub enum View {
    Report(PathBuf),
    Watch { port: u16 },
    Step(StepOptions),
}

impl View {
    /// Takes `subcommand` and its options out of `line`, if it is one of the three.
    pub fn take(subcommand: Option<&str>, line: &mut CommandLine) -> Result<Option<Self>, FlagError> {
        let view = match subcommand {
            Some("report") => {
                let file = line.take_option(&["-o", "--output"]);
                file.map(|file| Self::Report(text::restore(&file).into()))
            }
            Some("watch") => {
                let port = line.take_option(&["--port"]).map_or(Some(0), |port| port.parse().ok());
                port.map(|port| Self::Watch { port })
            }
            Some("step") => Some(Self::Step(step_options(line)?)),
            _ => return Ok(None),
        };
        *line = std::mem::take(line).after_subcommand()?;
        let runs_something = line.rest.first().is_some_and(|word| !matches!(word.as_str(), "--help" | "-h"));
        view.filter(|_| runs_something).map(Some).ok_or_else(|| help::misuse(subcommand.unwrap_or_default()))
    }

    /// Opens the file or the port, so that a fault in that is found before the program runs.
    pub fn open(self) -> Result<(), FlagError> {
        match self {
            Self::Report(path) => tenure_inspect::report_to(&path),
            Self::Step(options) => tenure_inspect::step_with(options),
            Self::Watch { port } => {
                tenure_inspect::watch_on(port).map(|address| emit(false, &format!("tenure: watch at {address}\n")))
            }
        }
        .map_err(FlagError::Usage)
    }
}

fn step_options(line: &mut CommandLine) -> Result<StepOptions, FlagError> {
    let mut options = StepOptions::default();
    loop {
        if let Some(file) = line.take_option(&["-o", "--output"]) {
            options.file = Some(text::restore(&file).into());
        } else if let Some(folders) = line.take_option(&["--sources"]) {
            options.sources.extend(std::env::split_paths(&text::restore(&folders)));
        } else if let Some(name) = line.take_option(&["--method"]) {
            let parts = name.rsplit_once('.').filter(|(class, method)| !class.is_empty() && !method.is_empty());
            let refusal = || FlagError::Usage(format!("--method takes Class.name, such as Main.main, and not {name}"));
            options.method = Some(parts.map(|(class, method)| (class.into(), method.into())).ok_or_else(refusal)?);
        } else if let Some(count) = line.take_option(&["--steps"]) {
            let most = StepOptions::MOST_STEPS;
            let refusal = || FlagError::Usage(format!("--steps takes a number from 1 to {most}, and not {count}"));
            options.limit = count.parse().ok().filter(|limit| (1..=most).contains(limit)).ok_or_else(refusal)?;
        } else {
            return Ok(options);
        }
    }
}
