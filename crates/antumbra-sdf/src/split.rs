//! Takes a tree's endless members, such as a floor, apart from the rest, so that the rest has bounds.

use crate::join::Operator;
use crate::modifier::Modifier;
use crate::node::Kind;
use crate::{Blend, Join, Node};

impl Node {
    /// What has bounds, and what has none. Their hard union is the tree.
    pub(crate) fn split(self) -> [Option<Self>; 2] {
        if self.facts.extent.is_some() {
            return [Some(self), None];
        }
        let halves = match self.kind {
            Kind::Chain(links) if links.iter().all(|(operator, _)| *operator == Operator::UNION) => {
                let (bounded, endless): (Vec<_>, Vec<_>) = links.into_iter().map(|it| it.1.split().into()).unzip();
                [bounded, endless].map(|members| {
                    let mut members = members.into_iter().flatten().peekable();
                    members.peek().is_some().then(|| Self::join(Join::Union, Blend::Hard, members))
                })
            }
            Kind::Modified(modifier @ (Modifier::Place(_) | Modifier::Mirror(_)), child) => {
                child.split().map(|half| Some(half?.modified(modifier)))
            }
            _ => return [None, Some(self)],
        };
        halves.map(|half| Some(Self { name: self.name.clone(), ..half? }))
    }
}
