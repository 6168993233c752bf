//! Expands the rules of the `.grammar` files. The head of `statements.grammar` explains the notation.

use std::collections::HashMap;

use fastrand::Rng;

/// Once this many holes have been filled, only endings are chosen.
const HOLES: usize = 260;
/// What each program multiplies a weight by. Leaving much out makes the rest meet more often.
const EMPHASES: [u32; 6] = [0, 0, 1, 1, 2, 8];

struct Choice<'g> {
    weight: u32,
    /// Whether it may be chosen where the rule is nested too deeply.
    is_ending: bool,
    /// Text and holes in turn.
    pieces: Vec<&'g str>,
}

struct Rule<'g> {
    max_depth: usize,
    choices: Vec<Choice<'g>>,
}

pub struct Grammar<'g>(HashMap<&'g str, Rule<'g>>);

/// The name that a hole stands for.
fn name_of(hole: &str) -> &str {
    hole.split([' ', '@', '+']).next().unwrap()
}

impl<'g> Grammar<'g> {
    pub fn parse(text: &'g str) -> Self {
        let rule = |section: &'g str| {
            let (head, body) = section.split_once("]\n").unwrap();
            let (name, depth) = head.split_once(' ').unwrap_or((head, "3"));
            let choice = |entry: &'g str| {
                let (weight, text) = entry.split("\n#").next().unwrap().split_once(' ').unwrap();
                let (is_ending, pieces) = (weight.ends_with('.'), text.trim().split('`').collect());
                Choice { weight: weight.trim_end_matches('.').parse().unwrap(), is_ending, pieces }
            };
            let choices = body.strip_prefix('*').unwrap().split("\n*").map(choice).collect();
            (name, Rule { max_depth: depth.parse().unwrap(), choices })
        };
        Self(text.split("\n[").skip(1).map(rule).collect())
    }

    /// The class `P<seed>`.
    pub fn program(&self, seed: u64) -> String {
        let scope = vec![("class", format!("P{seed}"))];
        let (random, emphases, depths) = (Rng::with_seed(seed), HashMap::new(), HashMap::new());
        Expansion { grammar: self, random, emphases, depths, scope, holes: 0 }.expand("program", 0)
    }
}

struct Expansion<'a, 'g> {
    grammar: &'a Grammar<'g>,
    random: Rng,
    emphases: HashMap<(&'g str, usize), u32>,
    depths: HashMap<&'g str, usize>,
    scope: Vec<(&'g str, String)>,
    holes: usize,
}

impl<'g> Expansion<'_, 'g> {
    fn weight(&mut self, name: &'g str, index: usize, must_end: bool) -> u32 {
        let choice = &self.grammar.0[name].choices[index];
        let is_known = |name| self.grammar.0.contains_key(name) || self.scope.iter().any(|bound| bound.0 == name);
        if must_end && !choice.is_ending || !choice.pieces.iter().skip(1).step_by(2).all(|it| is_known(name_of(it))) {
            return 0;
        }
        let emphasis = *self.emphases.entry((name, index)).or_insert_with(|| self.random.choice(EMPHASES).unwrap());
        choice.weight * emphasis.max(choice.is_ending.into())
    }

    fn expand(&mut self, name: &'g str, extra_depth: usize) -> String {
        let Some(rule) = self.grammar.0.get(name) else {
            let bound: Vec<_> = self.scope.iter().filter(|bound| bound.0 == name).collect();
            // The later of two draws favours the innermost.
            return bound[self.random.usize(..bound.len()).max(self.random.usize(..bound.len()))].1.clone();
        };
        self.holes += 1;
        let (unique, depth) = (self.holes.to_string(), self.depths.get(name).copied().unwrap_or(0));
        let must_end = depth + extra_depth >= rule.max_depth || self.holes > HOLES;
        let weights: Vec<_> = (0..rule.choices.len()).map(|index| self.weight(name, index, must_end)).collect();
        let mut left = self.random.u32(..weights.iter().sum::<u32>());
        let index = weights.iter().position(|&weight| left.checked_sub(weight).map(|rest| left = rest).is_none());

        self.depths.insert(name, depth + extra_depth + 1);
        let (mut text, mut repeated) = (String::new(), HashMap::<&str, String>::new());
        for pair in rule.choices[index.unwrap()].pieces.chunks(2) {
            text += &pair[0].replace('$', &unique);
            match pair.get(1) {
                Some(hole) if hole.contains('@') => {
                    text += repeated.entry(hole).or_insert_with(|| self.fill(hole, &unique));
                }
                Some(hole) => text += &self.fill(hole, &unique),
                None => {}
            }
        }
        self.depths.insert(name, depth);
        text
    }

    fn fill(&mut self, hole: &'g str, unique: &str) -> String {
        let (outer, mut words) = (self.scope.clone(), hole.split_whitespace());
        let extra_depth = words.next().unwrap().matches('+').count();
        for word in words {
            match word.split_once('=') {
                Some((name, value)) => self.scope.push((name, value.replace('$', unique))),
                None => self.scope.clear(),
            }
        }
        let text = self.expand(name_of(hole), extra_depth);
        self.scope = outer;
        text
    }
}
