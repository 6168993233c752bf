//! Choosing a run's moves.
//!
//! Most runs use probabilistic concurrency testing: threads have random priorities, the highest that can run does, and
//! at a few *change points* the running thread drops to the bottom. A change point is the nth visit to a racy site, and
//! the site is drawn first, so that a line that runs once is as likely as one in a hot loop. Other runs keep
//! to the usual order between change points, or are random walks, which find what needs many switches.

use fastrand::Rng;
use foldhash::{HashMap, HashSet};
use tenure_vm::schedule::Site;

use crate::schedule::{Act, Move};
use crate::survey::{Survey, Visits};

/// A random walk aims at no more switches than this, so that a long run is not all switching.
const WALK_SWITCHES: f64 = 400.0;

/// A step at which the strategy may make a move.
pub(crate) struct Moment<'a> {
    pub thread: usize,
    pub step: u64,
    /// The site and its counts, if the thread would go on. Otherwise it is waiting, ending or giving way.
    pub visit: Option<(Site, Visits)>,
    /// The threads that can run.
    pub ready: &'a [usize],
    /// The thread whose timeout comes next, if the clock may jump that far.
    pub sleeper: Option<usize>,
    /// Whether a thread's standing has changed since the last moment.
    pub has_changed: bool,
    /// Whether the thread is spinning, or has run for long.
    pub gives_way: bool,
}

/// The nth visit to a site.
type Occasion = (Site, u32);

pub(crate) enum Strategy {
    /// Makes these moves.
    Script(HashMap<(usize, u64), Act>),
    Random(Box<Random>),
}

pub(crate) struct Random {
    random: Rng,
    order: Order,
    /// Whether timeouts may run out while other threads could still run.
    stalls: bool,
    collections: Vec<(Occasion, Act)>,
}

enum Order {
    /// Another thread takes over at each change point.
    Usual {
        change_points: Vec<Occasion>,
    },
    Priorities {
        priorities: Vec<i64>,
        lowest: i64,
        change_points: Vec<Occasion>,
    },
    Walk {
        chance: f64,
        racy: HashSet<Site>,
    },
}

/// Draws an occasion from one of the `groups` that are not empty, which are chosen by their weights.
fn draw(random: &mut Rng, groups: &[(usize, Vec<Occasion>)]) -> Option<Occasion> {
    let filled = groups.iter().filter(|(_, sites)| !sites.is_empty());
    let lots = Vec::from_iter(filled.flat_map(|(weight, sites)| std::iter::repeat_n(sites, *weight)));
    let sites = random.choice(lots)?;
    let &(site, visits) = random.choice(sites)?;
    // What goes wrong often does so the first or the last time round.
    let nth = match random.u8(..4) {
        0 => random.u32(1..=visits.min(3)),
        1 => visits - random.u32(..visits.min(3)),
        _ => random.u32(1..=visits),
    };
    Some((site, nth))
}

impl Strategy {
    pub fn script(moves: &[Move]) -> Self {
        Self::Script(moves.iter().map(|it| ((it.thread, it.step), it.act)).collect())
    }

    /// A strategy that follows from `seed` and what earlier runs have shown. With `sparing` it makes few moves.
    pub fn random(seed: u64, survey: &Survey, sparing: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let sites = |wanted: fn(Site, Visits) -> bool, count: fn(Visits) -> u32| {
            let sites = survey.sites().filter(|&(site, visits)| wanted(site, visits) && count(visits) > 0);
            Vec::from_iter(sites.map(|(site, visits)| (site, count(visits))))
        };
        let racy = [
            (4, sites(|site, it| site.is_in_program() && it.is_racy, |it| it.in_company)),
            (2, sites(|site, it| site.is_in_program() && it.is_call, |it| it.in_company)),
            (2, sites(|site, it| !site.is_in_program() && (it.is_racy || it.is_call), |it| it.in_company)),
        ];
        let all_racy = racy.iter().flat_map(|(_, sites)| sites);
        let racy_steps: f64 = all_racy.clone().map(|&(_, visits)| f64::from(visits)).sum();
        let depth = random.u8(1..=if sparing { 2 } else { 5 });
        let change_points = (0..depth).filter_map(|_| draw(&mut random, &racy)).collect();
        let order = match random.u8(..if sparing { 3 } else { 8 }) {
            0 | 1 => Order::Usual { change_points },
            6 | 7 if racy_steps > 0.0 => {
                let chance = 0.5f64.powi(random.i32(1..=6)).min(WALK_SWITCHES / racy_steps);
                Order::Walk { chance, racy: all_racy.map(|&(site, _)| site).collect() }
            }
            _ => Order::Priorities { priorities: Vec::new(), lowest: 0, change_points },
        };

        let places = [
            (2, sites(|site, _| site.is_in_program(), |it| it.all)),
            (1, sites(|_, it| it.reads_referent, |it| it.all)),
        ];
        let count = [0, 0, 0, 0, 1, 1, 2][random.usize(..7)];
        let collection = |_| {
            let act = if random.u8(..6) == 0 { Act::CollectAll } else { Act::CollectYoung };
            Some((draw(&mut random, &places)?, act))
        };
        let collections = (0..count).filter_map(collection).collect();
        Self::Random(Box::new(Random { stalls: random.bool(), random, order, collections }))
    }

    /// What is to happen now. With `None`, the usual does.
    pub fn decide(&mut self, moment: &Moment<'_>) -> Option<Act> {
        match self {
            Self::Script(moves) => moves.get(&(moment.thread, moment.step)).copied(),
            Self::Random(random) => random.collection(moment).or_else(|| random.thread(moment).map(Act::Run)),
        }
    }
}

impl Random {
    fn collection(&self, moment: &Moment<'_>) -> Option<Act> {
        let (site, visits) = moment.visit?;
        self.collections.iter().find(|(occasion, _)| *occasion == (site, visits.all)).map(|&(_, act)| act)
    }

    fn thread(&mut self, moment: &Moment<'_>) -> Option<usize> {
        let candidates = moment.ready.iter().copied().chain(moment.sleeper.filter(|_| self.stalls));
        let meets = |change_points: &mut Vec<Occasion>| {
            let is_due = |point: &mut Occasion| moment.visit.is_some_and(|(site, it)| *point == (site, it.in_company));
            change_points.extract_if(.., is_due).count() > 0
        };
        let others = || Vec::from_iter(candidates.clone().filter(|&other| other != moment.thread));
        match &mut self.order {
            Order::Usual { change_points } => meets(change_points).then(|| self.random.choice(others()))?,
            Order::Priorities { priorities, lowest, change_points } => {
                let drops = meets(change_points) || moment.gives_way;
                if !drops && !moment.has_changed && moment.visit.is_some() {
                    return None;
                }
                let threads = candidates.clone().chain([moment.thread]).max()? + 1;
                priorities.resize_with(threads.max(priorities.len()), || self.random.i64(1..));
                if drops {
                    *lowest -= 1;
                    priorities[moment.thread] = *lowest;
                }
                candidates.max_by_key(|&thread| priorities[thread])
            }
            Order::Walk { chance, racy } => match moment.visit {
                Some((site, visits)) if !(visits.is_racy || racy.contains(&site)) => None,
                Some(_) if self.random.f64() >= *chance => None,
                // The usual order is fair, and spinning threads would fill the schedule with moves.
                None if moment.gives_way || self.random.f64() >= *chance * 8.0 => None,
                _ => self.random.choice(others()),
            },
        }
    }
}
