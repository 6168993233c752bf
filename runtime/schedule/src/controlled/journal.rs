//! What a run writes down as it goes.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use tenure_vm::{Frame, Thread};

use crate::diagnosis::is_of_program;
use crate::outcome::Scene;
use crate::schedule::Move;

/// How many of the usual scenes are kept, and how many forced ones.
const KEPT: [usize; 2] = [6, 10];
/// A thread this deep in the JDK's code is not searched for the program's.
const DEEPEST: usize = 64;

/// A scene in which `thread` does `event` where it now is.
pub(super) fn scene(thread: &mut Thread, event: &str) -> Scene {
    let visible = || thread.frames().take(DEEPEST).filter(|frame| !frame.method.is_hidden());
    let at = visible().find(is_of_program).map(|frame| frame.to_string());
    // Of the JDK's frames, the first that is not plumbing says the most.
    let is_plumbing = |frame: &Frame| {
        let name = frame.method.class().name();
        frame.method.is_native() || name.starts_with("jdk/internal/misc/") || name.starts_with("java/lang/invoke/")
    };
    let inside = visible().find(|frame| !is_plumbing(frame));
    let inside = inside.filter(|frame| !is_of_program(frame)).map(|frame| frame.to_string());
    Scene { thread: thread.scope(|thread| thread.name()), event: event.into(), at, inside, ..Scene::default() }
}

#[derive(Default)]
pub(super) struct Journal {
    pub moves: Vec<Move>,
    pub fingerprint: u64,
    scenes: u64,
    /// The last scenes that were not forced, and the last that were: the program's own, and then the asides.
    last: [[VecDeque<Scene>; 2]; 2],
}

impl Journal {
    /// Notes that the step did not just lead to the thread's next one.
    pub fn note(&mut self, made: Move, forced: bool) {
        self.fingerprint = FixedState::default().hash_one((self.fingerprint, made));
        self.moves.extend(forced.then_some(made));
    }

    /// An aside is a switch to or from one of the JDK's background threads.
    pub fn tell(&mut self, scene: Scene, is_aside: bool) {
        self.scenes += 1;
        let kind = usize::from(scene.forced);
        let last = &mut self.last[usize::from(is_aside)][kind];
        if last.len() == KEPT[kind] {
            last.pop_front();
        }
        last.push_back(Scene { number: self.scenes, ..scene });
    }

    pub fn story(&self, with_asides: bool) -> Vec<Scene> {
        let mut story = Vec::from_iter(self.last[..=usize::from(with_asides)].iter().flatten().flatten().cloned());
        story.sort_by_key(|scene| scene.number);
        story
    }
}
