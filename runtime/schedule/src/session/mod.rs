//! The process that makes the runs: it searches until one fails, shrinks that one, and checks that it replays.
//!
//! Every function here that makes a run returns twice. In the run's own process it *breaks*, all the way out to the
//! caller of [`conduct`], which then lets the program start.

mod interruption;
mod process;
mod shrink;

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use fastrand::Rng;
use foldhash::HashSet;

pub(crate) use self::process::Run;
use crate::outcome::{Failure, Kind, Outcome};
use crate::report::{Finding, Progress, Replay, Report};
use crate::schedule::Move;
use crate::strategy::Strategy;
use crate::survey::Survey;
use crate::{Plan, Schedule, give_up, streams};

/// Shrinking stops after this many runs, or half of the patience.
const SHRINK_RUNS: u32 = 400;
/// Of at most this many moves, each one and each pair is tried alone.
const PAIRED_MOVES: usize = 6;
/// A failure with more moves than this is searched for again, in this many runs that make few.
const FEW_MOVES: usize = 2;
const SECOND_SEARCH_RUNS: u32 = 60;
/// How often the final schedule is run again, to see whether it replays.
const CHECKS: u32 = 3;

type Forks<T> = ControlFlow<(Run, Strategy), T>;

/// Makes the runs of `plan`, gives the verdict and ends the process. It returns only in a run's own process.
///
/// `prelude` is what the program has printed so far.
pub(crate) fn conduct(plan: &'static Plan, prelude: String) -> (Run, Strategy) {
    let mut session = Session {
        plan,
        prelude,
        began: Instant::now(),
        seeds: Rng::with_seed(plan.seed),
        survey: Survey::default(),
        files: process::FilePositions::of_process(),
        runs: 0,
        shrinking: None,
    };
    match session.report() {
        Break(run) => run,
        Continue(report) => std::process::exit((plan.verdict)(&report)),
    }
}

struct Session {
    plan: &'static Plan,
    prelude: String,
    began: Instant,
    seeds: Rng,
    survey: Survey,
    files: process::FilePositions,
    runs: u64,
    shrinking: Option<Shrinking>,
}

struct Shrinking {
    ends: Instant,
    runs_left: u32,
    moves: usize,
}

/// A failed run.
struct Case {
    seed: u64,
    failure: Failure,
    outcome: Outcome,
}

impl Case {
    fn of(seed: u64, mut outcome: Outcome) -> Option<Self> {
        Some(Self { seed, failure: outcome.failure.take()?, outcome })
    }
}

impl Session {
    fn run(&mut self, seed: u64, strategy: Strategy) -> Forks<Outcome> {
        let shrinking = self.shrinking.as_ref().map(|shrinking| shrinking.moves);
        let tick = || (self.plan.progress)(&Progress { elapsed: self.began.elapsed(), runs: self.runs, shrinking });
        self.files.restore();
        let forked = process::fork(seed, self.plan.patience, tick);
        let outcome = forked.unwrap_or_else(|cause| give_up(format_args!("cannot make a run: {cause}")));
        let outcome = outcome.map_break(|run| (run, strategy))?;
        if outcome.failure.as_ref().is_some_and(|failure| failure.kind == Kind::NotStarted) {
            tenure_jdk::complain(&outcome.output);
            never_started();
        }
        self.survey.merge(&outcome.survey);
        Continue(outcome)
    }

    fn run_at_random(&mut self, sparing: bool) -> Forks<(u64, Outcome)> {
        let seed = self.seeds.u32(..).into();
        Continue((seed, self.run(seed, Strategy::random(seed, &self.survey, sparing))?))
    }

    fn report(&mut self) -> Forks<Report> {
        let (plan, mut fingerprints, mut threads) = (self.plan, HashSet::default(), 0);
        let (mut case, mut output) = (None, String::new());
        while case.is_none() && self.goes_on() {
            let (seed, outcome) = match &plan.replay {
                Some(schedule) => (schedule.seed, self.run(schedule.seed, Strategy::script(&schedule.moves))?),
                None => self.run_at_random(false)?,
            };
            self.runs += 1;
            fingerprints.insert(outcome.fingerprint);
            threads = threads.max(outcome.threads);
            output.clone_from(&outcome.output);
            case = Case::of(seed, outcome);
        }
        let (elapsed, distinct) = (self.began.elapsed(), (!plan.free).then_some(fingerprints.len()));
        let finding = match case {
            Some(case) => Some(self.examine(case)?),
            None => None,
        };
        let replayed_output = plan.replay.is_some().then(|| streams::joined(&self.prelude, &output));
        Continue(Report { seed: plan.seed, runs: self.runs, distinct, threads, elapsed, finding, replayed_output })
    }

    fn goes_on(&self) -> bool {
        let most = if self.plan.replay.is_some() { Some(1) } else { self.plan.runs };
        let has_time = self.runs == 0 || self.plan.duration.is_none_or(|duration| self.began.elapsed() < duration);
        has_time && most.is_none_or(|most| self.runs < most)
    }

    fn examine(&mut self, mut case: Case) -> Forks<Finding> {
        let moves_found = case.outcome.moves.len();
        // A timeout would take all of the patience again, and a crash leaves no moves.
        let replay = if self.plan.free {
            Replay::Parallel
        } else if self.plan.replay.is_some() || matches!(case.failure.kind, Kind::Timeout | Kind::Crash) {
            Replay::Unchecked
        } else {
            let ends = Instant::now() + self.plan.patience.min(Duration::from_secs(3600)) / 2;
            self.shrinking = Some(Shrinking { ends, runs_left: SHRINK_RUNS, moves: moves_found });
            case = self.simplify(case)?;
            self.check(&case)?
        };
        let Case { seed, failure, mut outcome } = case;
        outcome.output = streams::joined(&self.prelude, &outcome.output);
        let has_schedule = !self.plan.free && outcome.threads > 0;
        let schedule =
            self.plan.replay.clone().or_else(|| has_schedule.then(|| Schedule { seed, moves: outcome.moves.clone() }));
        Continue(Finding { failure, schedule, moves_found, replay, outcome })
    }

    /// Takes one run from the allowance for shrinking, if any is left.
    fn may_shrink(&mut self) -> bool {
        let left = self.shrinking.as_mut().filter(|it| it.runs_left > 0 && Instant::now() < it.ends);
        left.map(|it| it.runs_left -= 1).is_some()
    }

    /// The run with these moves, if it fails as `case` does.
    fn retry(&mut self, case: &Case, moves: &[Move]) -> Forks<Option<Case>> {
        let outcome = self.run(case.seed, Strategy::script(moves))?;
        Continue(Case::of(case.seed, outcome).filter(|again| again.failure.resembles(&case.failure)))
    }

    fn shrink(&mut self, mut case: Case) -> Forks<Case> {
        shrink::shrink(case.outcome.moves.clone(), |moves| {
            let smaller = if self.may_shrink() { self.retry(&case, moves)? } else { None };
            Continue(smaller.map(|smaller| {
                case = smaller;
                self.shrinking.iter_mut().for_each(|it| it.moves = it.moves.min(case.outcome.moves.len()));
                case.outcome.moves.clone()
            }))
        })?;
        // Some moves only undo each other, so that no one of them can go.
        let moves = case.outcome.moves.clone();
        let pairs = (0..moves.len()).flat_map(|first| (first + 1..moves.len()).map(move |second| vec![first, second]));
        let subsets = (0..moves.len()).map(|only| vec![only]).chain(pairs);
        for subset in subsets.filter(|subset| subset.len() < moves.len() && moves.len() <= PAIRED_MOVES) {
            let subset = Vec::from_iter(subset.into_iter().map(|index| moves[index]));
            if self.may_shrink()
                && let Some(smaller) = self.retry(&case, &subset)?
            {
                return Continue(smaller);
            }
        }
        Continue(case)
    }

    /// The moves of a random walk lean on each other, so dropping them stalls. Finding the failure anew often does better.
    fn simplify(&mut self, case: Case) -> Forks<Case> {
        let mut best = self.shrink(case)?;
        for _ in 0..SECOND_SEARCH_RUNS {
            if best.outcome.moves.len() <= FEW_MOVES || !self.may_shrink() {
                break;
            }
            let (seed, outcome) = self.run_at_random(true)?;
            if let Some(other) = Case::of(seed, outcome).filter(|other| other.failure.resembles(&best.failure)) {
                let other = self.shrink(other)?;
                best = std::cmp::min_by_key(best, other, |case| case.outcome.moves.len());
            }
        }
        Continue(best)
    }

    fn check(&mut self, case: &Case) -> Forks<Replay> {
        let (mut failed, mut alike) = (0, 0);
        for _ in 0..CHECKS {
            let again = self.retry(case, &case.outcome.moves)?;
            failed += u32::from(again.is_some());
            alike += u32::from(again.is_some_and(|again| again.outcome.fingerprint == case.outcome.fingerprint));
        }
        Continue(Replay::Checked { runs: CHECKS, failed, alike })
    }
}

/// Ends the session because the launch failed, which has said why.
pub(crate) fn never_started() -> ! {
    give_up("none of the program's code ran, so nothing was tested")
}
