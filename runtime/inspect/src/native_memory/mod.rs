//! `VM.native_memory`: all of the process's memory, by what it is for.
//!
//! Nothing is tracked while the program runs. The kernel's own list of mappings is read when someone asks, and each is
//! matched with the VM's regions. So the areas add up to the process's size and resident set, whoever allocated.

mod c_heap;
mod maps;

use std::str::FromStr;

use parking_lot::Mutex;
use tenure_vm::vm;

pub(crate) use self::c_heap::trim;
pub(crate) use self::maps::mappings;
use self::maps::{Area, Figures};
use crate::text::{Answer, Plain, put, reason};

type Totals = [Figures; Area::ALL.len()];

static BASELINE: Mutex<Option<Totals>> = Mutex::new(None);

/// The unit in which sizes are shown.
#[derive(Clone, Copy)]
pub(crate) struct Scale(usize);

impl Scale {
    pub const KB: Self = Self(1);
    const UNITS: [&str; 4] = ["", "KB", "MB", "GB"];

    pub fn show(self, bytes: usize) -> String {
        let unit = 1 << (10 * self.0);
        format!("{}{}", (bytes + unit / 2) / unit, Self::UNITS[self.0])
    }
}

impl FromStr for Scale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match &*text.to_ascii_uppercase() {
            "1" | "B" => Ok(Self(0)),
            "K" | "KB" => Ok(Self(1)),
            "M" | "MB" => Ok(Self(2)),
            "G" | "GB" => Ok(Self(3)),
            _ => Err(format!("Incorrect scale value: {text}")),
        }
    }
}

fn measure() -> Result<(Vec<maps::Piece>, Totals), String> {
    let pieces = maps::pieces().map_err(|error| format!("Cannot read /proc/self/smaps: {}", reason(&error)))?;
    let mut totals = Totals::default();
    pieces.iter().for_each(|piece| totals[piece.area as usize] += piece.figures);
    let class = &mut totals[Area::Class as usize];
    class.committed = class.committed.max(vm().metaspace_usage().committed.0);
    Ok((pieces, totals))
}

/// Keeps the figures for a later comparison.
pub(crate) fn remember() -> Answer {
    *BASELINE.lock() = Some(measure()?.1);
    Ok("Baseline taken\n".into())
}

/// A report that is asked for.
pub(crate) struct Request {
    pub scale: Scale,
    /// Whether to list each mapping.
    pub detail: bool,
    /// Whether to show the changes since [`remember`].
    pub compare: bool,
}

impl Request {
    pub fn report(&self) -> Answer {
        let (pieces, totals) = measure()?;
        let baseline = if self.compare { *BASELINE.lock() } else { Some(totals) };
        let Some(baseline) = baseline else { return Ok("No baseline for comparison\n".into()) };
        let sum = |totals: Totals| {
            totals.into_iter().fold(Figures::default(), |mut sum, area| {
                sum += area;
                sum
            })
        };
        let mut text =
            format!("\nNative Memory Tracking:\n\nTotal: {}\n", self.figures(sum(totals), sum(baseline), "\n       "));
        for area in Area::ALL.into_iter().filter(|&area| totals[area as usize].reserved > 0) {
            let figures = self.figures(totals[area as usize], baseline[area as usize], &format!(")\n{:28}(", ""));
            put!(text, "\n-{:>26} ({figures})", area.name());
            self.notes(area).iter().for_each(|note| put!(text, "{:28}({note})", ""));
        }
        if self.detail {
            text += "\nVirtual memory map:\n\n";
            for maps::Piece { range, area, figures, name } in &pieces {
                let figures = self.figures(*figures, *figures, ", ");
                put!(
                    text,
                    "[{:#018x} - {:#018x}] {figures} for {} {}",
                    range.start,
                    range.end,
                    area.name(),
                    Plain(name)
                );
            }
        }
        Ok(text)
    }

    fn figures(&self, now: Figures, before: Figures, separator: &str) -> String {
        let show = |figure: fn(Figures) -> usize| {
            let (now, before) = (figure(now), figure(before));
            let change = self.scale.show(now.abs_diff(before));
            let sign = if now < before { '-' } else { '+' };
            if change.starts_with('0') {
                self.scale.show(now)
            } else {
                format!("{} {sign}{change}", self.scale.show(now))
            }
        };
        let swapped = if now.swapped > 0 { format!(", swapped={}", show(|it| it.swapped)) } else { String::new() };
        format!(
            "reserved={}, committed={}{separator}resident={}{swapped}",
            show(|it| it.reserved),
            show(|it| it.committed),
            show(|it| it.resident)
        )
    }

    fn notes(&self, area: Area) -> Vec<String> {
        let show = |name: &str, bytes: usize| format!("{name}={}", self.scale.show(bytes));
        let (loaded, unloaded) = vm().class_counts();
        match area {
            Area::Heap => vec![show("used", vm().heap().usage().used().0)],
            Area::Class => vec![
                format!("classes #{}", loaded.saturating_sub(unloaded)),
                show("used", vm().metaspace_usage().used.0),
            ],
            Area::Thread => vec![format!("thread #{}", vm().thread_group().counts().live)],
            Area::Code => Vec::from_iter(vm().code_cache_usage().map(|usage| show("used", usage.used))),
            Area::Other => {
                let malloc = c_heap::usage()
                    .map(|[used, free]| format!("malloc: {}, {}", show("in use", used), show("free but kept", free)));
                malloc
                    .into_iter()
                    .chain([show("of that in use, direct buffers and Unsafe", tenure_jdk::unsafe_memory().0)])
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
