//! The kernel's list of the process's mappings, cut at the bounds of the VM's regions.

use std::io;
use std::ops::{AddAssign, Range};

use tenure_alloc::{Purpose, page_size, regions_by_purpose};
use tenure_vm::vm;

use crate::text::{Plain, reason};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Area {
    Heap,
    Class,
    Thread,
    Code,
    Collector,
    /// The C heap, and whatever else has no file behind it.
    Other,
    Image,
    Libraries,
    Files,
}

impl Area {
    pub const ALL: [Self; 9] = [
        Self::Heap,
        Self::Class,
        Self::Thread,
        Self::Code,
        Self::Collector,
        Self::Other,
        Self::Image,
        Self::Libraries,
        Self::Files,
    ];

    pub fn name(self) -> &'static str {
        ["Java Heap", "Class", "Thread", "Code", "GC", "Other", "JDK Image", "Libraries", "Mapped Files"][self as usize]
    }
}

impl From<Purpose> for Area {
    fn from(purpose: Purpose) -> Self {
        match purpose {
            Purpose::Heap => Self::Heap,
            Purpose::Collector => Self::Collector,
            Purpose::Metadata => Self::Class,
            Purpose::Stacks => Self::Thread,
            Purpose::Code => Self::Code,
        }
    }
}

/// Sizes in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Figures {
    pub reserved: usize,
    /// For the heap and the C heap, what is accessible. Elsewhere pages come into being when touched, and only those count.
    pub committed: usize,
    pub resident: usize,
    pub swapped: usize,
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        self.reserved += other.reserved;
        self.committed += other.committed;
        self.resident += other.resident;
        self.swapped += other.swapped;
    }
}

/// A mapping, or the part of one that serves one area.
pub(super) struct Piece {
    pub range: Range<usize>,
    pub area: Area,
    pub figures: Figures,
    /// Its file, or the kernel's name for it.
    pub name: String,
}

#[derive(Debug, PartialEq, Eq)]
struct Mapping<'a> {
    range: Range<usize>,
    permissions: &'a str,
    name: &'a str,
    resident: usize,
    swapped: usize,
}

fn parse(smaps: &str) -> Vec<Mapping<'_>> {
    let mut mappings: Vec<Mapping<'_>> = Vec::new();
    for line in smaps.lines() {
        let Some((key, rest)) = line.split_once(' ') else { continue };
        let bytes = || rest.trim().trim_end_matches(" kB").parse::<usize>().unwrap_or(0) << 10;
        match (key, mappings.last_mut()) {
            ("Rss:", Some(mapping)) => mapping.resident = bytes(),
            ("Swap:", Some(mapping)) => mapping.swapped = bytes(),
            _ => {
                let address = |hex| usize::from_str_radix(hex, 16).ok();
                let Some(range) = key.split_once('-').and_then(|(start, end)| Some(address(start)?..address(end)?))
                else {
                    continue;
                };
                let mut words = rest.splitn(5, ' ');
                let (permissions, name) =
                    (words.next().unwrap_or_default(), words.nth(3).unwrap_or_default().trim_start());
                mappings.push(Mapping { range, permissions, name, resident: 0, swapped: 0 });
            }
        }
    }
    // The kernel lists this page, but it is in no process's address space.
    mappings.retain(|mapping| mapping.name != "[vsyscall]");
    mappings
}

/// How many bytes of `range` are in memory.
fn resident_in(range: &Range<usize>) -> usize {
    let mut pages = vec![0_u8; range.len().div_ceil(page_size().0)];
    // SAFETY: there is a byte for each page, and the kernel checks the range.
    let failed = unsafe { libc::mincore(range.start as *mut _, range.len(), pages.as_mut_ptr()) } != 0;
    if failed { 0 } else { pages.iter().filter(|&&page| page & 1 != 0).count() * page_size().0 }
}

/// Every mapping. The kernel merges neighbours that are alike, so one may have to be cut into several pieces.
pub(super) fn pieces() -> io::Result<Vec<Piece>> {
    let (regions, smaps) = (regions_by_purpose(), std::fs::read("/proc/self/smaps")?);
    let smaps = String::from_utf8_lossy(&smaps);
    let (mappings, mut pieces) = (parse(&smaps), Vec::new());
    let libraries: foldhash::HashSet<_> =
        mappings.iter().filter(|it| it.permissions.contains('x')).map(|it| it.name).collect();
    let image = vm().options().image.canonicalize().unwrap_or_default();
    for mapping in &mappings {
        let unclaimed = match mapping.name {
            "[stack]" => Area::Thread,
            name if name.starts_with("/memfd:tenure-code-cache") => Area::Code,
            name if !name.starts_with('/') => Area::Other,
            name if image.as_os_str() == name => Area::Image,
            name if libraries.contains(name) => Area::Libraries,
            _ => Area::Files,
        };
        let (mut start, mut resident, mut swapped) = (mapping.range.start, mapping.resident, mapping.swapped);
        while start < mapping.range.end {
            let (end, area) = match regions.get(regions.partition_point(|(region, _)| region.end.0 <= start)) {
                Some((region, purpose)) if region.start.0 <= start => (region.end.0, Area::from(*purpose)),
                next => (next.map_or(usize::MAX, |(region, _)| region.start.0), unclaimed),
            };
            let range = start..end.min(mapping.range.end);
            // The last piece takes what is left, so that the pieces add up to the kernel's figures.
            let is_last = range.end == mapping.range.end;
            let own = if is_last { resident } else { resident_in(&range).min(resident) };
            let own_swapped = if is_last {
                swapped
            } else {
                (swapped as f64 * range.len() as f64 / (mapping.range.end - start) as f64) as usize
            };
            let is_backed = matches!(area, Area::Heap | Area::Other) && !mapping.permissions.starts_with("---");
            let committed = if is_backed { range.len() } else { own + own_swapped };
            (start, resident, swapped) = (range.end, resident - own, swapped - own_swapped);
            let figures = Figures { reserved: range.len(), committed, resident: own, swapped: own_swapped };
            pieces.push(Piece { range, area, figures, name: mapping.name.into() });
        }
    }
    Ok(pieces)
}

/// The kernel's list as it prints it.
pub(crate) fn mappings() -> String {
    match std::fs::read("/proc/self/maps") {
        Ok(maps) => String::from_utf8_lossy(&maps).lines().map(|line| format!("{}\n", Plain(line))).collect(),
        Err(error) => format!("Cannot read /proc/self/maps: {}\n", reason(&error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_have_spaces_or_be_missing() {
        let smaps = "1000-3000 r-xp 00000000 fe:00 12      /a b/lib.so\nRss:   8 kB\nSwap:  4 kB\nVmFlags: rd ex\n\
                     3000-4000 ---p 00000000 00:00 0 \nRss:   0 kB\n";
        let expected = [
            Mapping { range: 0x1000..0x3000, permissions: "r-xp", name: "/a b/lib.so", resident: 8192, swapped: 4096 },
            Mapping { range: 0x3000..0x4000, permissions: "---p", name: "", resident: 0, swapped: 0 },
        ];
        assert_eq!(parse(smaps), expected);
    }
}
