//! A tree's topmost joins as a list of steps, which can be pruned (Barbier and others, "Lipschitz Pruning", 2025).
//!
//! The steps work on one running value. Each joins an operand to it: a branch that is no join, or a group that has just
//! ended. A step that starts a group puts the running value aside until then.

use glam::Vec3;

use crate::evaluate::{Carried, FAR};
use crate::join::Operator;
use crate::modifier::Modifier;
use crate::node::Kind;
use crate::placement::Placement;
use crate::{Blend, Node};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blob {
    pub(crate) steps: Vec<Step>,
    /// The list that leaves nothing out.
    pub(crate) whole: Vec<Entry>,
    /// The most groups that are open at once.
    pub(crate) depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) operator: Operator,
    /// With all the placements above it. `None` ends a group.
    pub(crate) operand: Option<Node>,
}

/// A step's index, above the flags that `blob.wgsl` names. Pruning changes an entry's signs, and never its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry(pub(crate) u32);

impl Entry {
    pub(crate) const FLAG_BITS: u32 = 6;
    const NEGATES: [u32; 3] = [0x1, 0x2, 0x4];
    const NEGATES_RESULT: u32 = 0x4;
    const CHAMFERS: u32 = 0x8;
    pub(crate) const STARTS: u32 = 0x10;
    const FILLETS: u32 = 0x20;

    pub(crate) fn new(step: usize, operator: Operator, starts: bool) -> Self {
        let signs: u32 = Self::NEGATES.iter().zip(operator.signs()).filter(|it| it.1 < 0.0).map(|it| it.0).sum();
        let blend = match operator.blend {
            Blend::Chamfer(_) => Self::CHAMFERS,
            Blend::Fillet(_) => Self::FILLETS,
            _ => 0,
        };
        Self((step as u32) << Self::FLAG_BITS | signs | blend | (Self::STARTS * u32::from(starts)))
    }

    pub(crate) fn flags(self) -> u32 {
        self.0 % (1 << Self::FLAG_BITS)
    }

    fn step(self) -> usize {
        (self.0 >> Self::FLAG_BITS) as usize
    }

    fn starts(self) -> bool {
        self.0 & Self::STARTS != 0
    }

    /// On the running value, the operand and the result.
    fn signs(self) -> [f32; 3] {
        Self::NEGATES.map(|flag| if self.0 & flag == 0 { 1.0 } else { -1.0 })
    }

    /// How far an operand's influence carries through any number of such blends, in their sizes.
    ///
    /// A smooth join that hands on a share w of a change in its operand has a result that is k (1 − w)² from that operand. So
    /// over a distance D the share falls to exp(−2.4 D / k) at most. For a fillet the rate is 2, and for a chamfer ln 2. What
    /// is left after the tail is lost in f32's rounding.
    fn tail(self) -> f32 {
        match self.0 & (Self::STARTS | Self::CHAMFERS) {
            0 => 8.0,
            Self::CHAMFERS => 24.0,
            _ => 0.0,
        }
    }

    fn negated_by(self, sign: f32) -> Self {
        Self(self.0 ^ (Self::NEGATES_RESULT * u32::from(sign < 0.0)))
    }
}

impl Blob {
    pub(crate) fn of(tree: &Node) -> Self {
        let mut blob = Self { steps: Vec::new(), whole: Vec::new(), depth: 0 };
        blob.add(tree, Placement::NONE, None, 1);
        blob
    }

    /// Without an operator, the node starts a group.
    fn add(&mut self, node: &Node, placement: Placement, operator: Option<Operator>, depth: usize) {
        match (&node.kind, operator) {
            (Kind::Modified(Modifier::Place(inner), child), _) => {
                self.add(child, placement.around(*inner), operator, depth);
            }
            (Kind::Chain(_), Some(_)) => {
                self.add(node, placement, None, depth + 1);
                self.push(operator, None);
            }
            (Kind::Chain(links), None) => {
                for (index, (operator, child)) in links.iter().enumerate() {
                    let scaled = Operator { blend: operator.blend.scaled(placement.factor), ..*operator };
                    self.add(child, placement, (index > 0).then_some(scaled), depth);
                }
            }
            _ => {
                self.depth = self.depth.max(depth);
                self.push(operator, Some(node.clone().modified(Modifier::Place(placement))));
            }
        }
    }

    fn push(&mut self, operator: Option<Operator>, operand: Option<Node>) {
        let (starts, operator) = (operator.is_none(), operator.unwrap_or(Operator::UNION));
        self.whole.push(Entry::new(self.steps.len(), operator, starts));
        self.steps.push(Step { operator, operand });
    }

    /// The field at `p`, by a list that holds there.
    pub(crate) fn evaluate<C: Carried>(&self, list: &[Entry], p: Vec3) -> (f32, C) {
        self.fold(list, |operand| operand.evaluate(p))
    }

    fn fold<C: Carried>(&self, list: &[Entry], mut evaluate: impl FnMut(&Node) -> (f32, C)) -> (f32, C) {
        let (mut running, mut aside) = ((FAR, C::default()), Vec::new());
        for (index, &entry) in list.iter().enumerate() {
            let Step { operator, operand } = &self.steps[entry.step()];
            let later = match operand {
                Some(node) => evaluate(node),
                None => std::mem::replace(&mut running, aside.pop().unwrap_or_default()),
            };
            let [of_earlier, of_later, of_result] = entry.signs();
            let (earlier, later) = ((of_earlier * running.0, running.1), (of_later * later.0, later.1));
            aside.extend(Some(running).filter(|_| entry.starts() && index > 0));
            let union = Operator { blend: operator.blend, ..Operator::UNION };
            running = if entry.starts() { later } else { union.fold(earlier, later) };
            running.0 *= of_result;
        }
        running
    }

    /// Evaluates a list that holds at `centre`, so that it can be pruned around there.
    pub(crate) fn sample<'a>(&'a self, list: &'a [Entry], centre: Vec3) -> Sample<'a> {
        let mut fields = Vec::with_capacity(list.len());
        let (distance, ()) = self.fold(list, |operand| {
            fields.push(operand.distance(centre));
            (fields[fields.len() - 1], ())
        });
        Sample { blob: self, list, fields, distance }
    }
}

/// A list's operands, evaluated at one point.
pub(crate) struct Sample<'a> {
    blob: &'a Blob,
    list: &'a [Entry],
    fields: Vec<f32>,
    /// The blob's field there.
    pub(crate) distance: f32,
}

impl Sample<'_> {
    /// A list that gives the same field within `radius` of the point.
    ///
    /// Both sides of a join have a slope of at most 1. So if they differ by more than the blend's size and twice the
    /// radius, the same one wins throughout the ball, untouched.
    ///
    /// That rule alone would keep all of a row of beads, as each is close to the one before it. So an operand also counts as
    /// endlessly far beyond a horizon, where it is farther from 0 than the whole field by more than the longest [tail](Entry::tail).
    pub(crate) fn pruned(&self, radius: f32) -> Vec<Entry> {
        let step = |entry: &Entry| &self.blob.steps[entry.step()];
        let tail = self.list.iter().map(|entry| entry.tail() * step(entry).operator.blend.size()).fold(0.0, f32::max);
        let horizon = self.distance.abs() + 2.0 * radius + tail;
        let mut fields = self.fields.iter().map(|&it| if it.abs() > horizon { FAR.copysign(it) } else { it });
        // The running value, and where its entries start.
        let (mut running, mut start) = (FAR, 0);
        let (mut aside, mut kept) = (Vec::new(), Vec::with_capacity(self.list.len().min(64)));
        for &entry in self.list {
            let Step { operator, operand } = step(&entry);
            let (later, later_start) = match operand {
                Some(_) => (fields.next().unwrap_or(FAR), kept.len()),
                None => (running, start),
            };
            if operand.is_none() {
                (running, start) = aside.pop().unwrap_or_default();
            }
            let [of_earlier, of_later, of_result] = entry.signs();
            let (a, b) = (of_earlier * running, of_later * later);
            if entry.starts() {
                aside.extend(Some((running, start)).filter(|_| later_start > 0));
                kept.push(entry);
                (running, start) = (of_result * b, later_start);
                continue;
            }
            running = of_result * operator.blend.min(a, b);
            let survivors_sign = if b.abs() < FAR / 2.0 && (a - b).abs() <= operator.blend.size() + 2.0 * radius {
                kept.push(entry);
                continue;
            } else if a < b {
                kept.truncate(later_start);
                of_earlier
            } else {
                kept.drain(start..later_start);
                kept.extend(operand.is_some().then(|| Entry::new(entry.step(), Operator::UNION, true)));
                of_later
            };
            if let Some(last) = kept.last_mut() {
                *last = last.negated_by(survivors_sign * of_result);
            }
        }
        kept
    }
}
