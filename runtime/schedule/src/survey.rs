//! Which places in the code are worth a switch.
//!
//! A site is *racy* once it has touched a location that another thread also touched, with one of the two writing.
//! Whether a lock lay between is not asked: a switch beside a lock finds bugs too.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tenure_vm::schedule::{Event, Point, Site};

/// How many locations are remembered. One that is pushed out only costs a hint.
const LOCATIONS: usize = 1 << 12;

/// What one run, or the busiest of many, did at a site.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Visits {
    pub all: u32,
    /// Those made while the program had more than one thread.
    pub in_company: u32,
    pub is_racy: bool,
    /// Whether it leads into other code, which may be racy.
    pub is_call: bool,
    pub reads_referent: bool,
}

/// The sites that are the program's own, racy, calls, or read a referent.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Survey(BTreeMap<u64, Visits>);

impl Survey {
    pub fn merge(&mut self, other: &Self) {
        for (&site, new) in &other.0 {
            let known = self.0.entry(site).or_default();
            *known = Visits {
                all: known.all.max(new.all),
                in_company: known.in_company.max(new.in_company),
                is_racy: known.is_racy || new.is_racy,
                is_call: known.is_call || new.is_call,
                reads_referent: known.reads_referent || new.reads_referent,
            };
        }
    }

    pub fn sites(&self) -> impl Iterator<Item = (Site, Visits)> {
        self.0.iter().map(|(&site, &visits)| (Site(site), visits))
    }
}

#[derive(Clone, Copy, Default)]
struct Touches {
    location: u64,
    /// The last read and the last write, each with its thread.
    last: [Option<(u32, Site)>; 2],
}

/// Makes the survey of one run.
pub(crate) struct Surveyor {
    visits: HashMap<Site, Visits>,
    touches: Vec<Touches>,
}

impl Surveyor {
    pub fn new() -> Self {
        Self { visits: HashMap::default(), touches: vec![Touches::default(); LOCATIONS] }
    }

    /// Counts a visit, and returns the site's counts with it.
    pub fn visit(&mut self, thread: usize, point: Point, in_company: bool) -> Visits {
        let is_racy = point.event == Event::Initialize || in_company && self.touch(thread as u32, point);
        let visits = self.visits.entry(point.site).or_default();
        visits.all = visits.all.saturating_add(1);
        visits.in_company = visits.in_company.saturating_add(in_company.into());
        visits.is_racy |= is_racy;
        visits.is_call |= matches!(point.event, Event::Call | Event::Start);
        visits.reads_referent |= point.event == Event::Referent;
        *visits
    }

    /// Whether the access conflicts with another thread's, whose site is then marked.
    fn touch(&mut self, thread: u32, Point { event, site, location }: Point) -> bool {
        if location == 0 {
            return false;
        }
        let slot = &mut self.touches[(location.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % LOCATIONS];
        if slot.location != location {
            *slot = Touches { location, ..Touches::default() };
        }
        let writes = matches!(event, Event::Write | Event::VolatileWrite | Event::Lock);
        let mut conflicts = false;
        for (_, other) in slot.last[usize::from(!writes)..].iter().flatten().filter(|(by, _)| *by != thread) {
            self.visits.entry(*other).or_default().is_racy = true;
            conflicts = true;
        }
        slot.last[usize::from(writes)] = Some((thread, site));
        conflicts
    }

    pub fn survey(&self) -> Survey {
        let matters = |(site, visits): &(&Site, &Visits)| {
            site.is_in_program() || visits.is_racy || visits.is_call || visits.reads_referent
        };
        Survey(self.visits.iter().filter(matters).map(|(site, &visits)| (site.0, visits)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sites_that_conflict_across_threads_are_racy() {
        let mut surveyor = Surveyor::new();
        let accesses = [
            (0, Event::Write, 10, 1),
            (0, Event::Read, 12, 1),
            (0, Event::Read, 20, 2),
            (1, Event::Read, 22, 2),
            (0, Event::Read, 30, 3),
            (1, Event::Write, 32, 3),
        ];
        for (thread, event, site, location) in accesses {
            surveyor.visit(thread, Point { event, site: Site(site), location }, true);
        }
        assert_eq!(Vec::from_iter(surveyor.survey().sites().map(|(site, _)| site.0)), [30, 32]);
    }
}
