//! `tenure report` and `tenure watch`, which run a program as `tenure` alone does.

use std::path::PathBuf;

use crate::emit;
use crate::flags::FlagError;
use crate::launch::{CommandLine, text};

/// How the program is to be shown.
pub enum View {
    Report(PathBuf),
    Watch { port: u16 },
}

impl View {
    /// Takes `subcommand` and its option out of `line`, if it is one of the two.
    pub fn take(subcommand: Option<&str>, line: &mut CommandLine) -> Result<Option<Self>, FlagError> {
        let usage = |form: &str| FlagError::Usage(format!("the usage is: tenure {form} <java arguments>"));
        let (view, form) = match subcommand {
            Some("report") => {
                let file = line.take_option(&["-o", "--output"]);
                (file.map(|file| Self::Report(text::restore(&file).into())), "report -o <FILE.html or FILE.json>")
            }
            Some("watch") => {
                let port = line.take_option(&["--port"]).map_or(Some(0), |port| port.parse().ok());
                (port.map(|port| Self::Watch { port }), "watch [--port <0 to 65535>]")
            }
            _ => return Ok(None),
        };
        *line = std::mem::take(line).after_subcommand()?;
        let runs_something = line.rest.first().is_some_and(|word| !matches!(word.as_str(), "--help" | "-h"));
        view.filter(|_| runs_something).map(Some).ok_or_else(|| usage(form))
    }

    /// Opens the file or the port, so that a fault in that is found before the program runs.
    pub fn open(self) -> Result<(), FlagError> {
        match self {
            Self::Report(path) => tenure_inspect::report_to(&path),
            Self::Watch { port } => {
                tenure_inspect::watch_on(port).map(|address| emit(false, &format!("tenure: watch at {address}\n")))
            }
        }
        .map_err(FlagError::Usage)
    }
}
