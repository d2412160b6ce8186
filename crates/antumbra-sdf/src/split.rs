//! Takes a tree's endless members, such as a floor, apart from the rest, so that the rest has bounds.

use crate::join::Operator;
use crate::modifier::Modifier;
use crate::node::Kind;
use crate::{Blend, Bounds, Join, Node};

impl Node {
    /// Its [`bounds`](Self::bounds), leaving out the members of a hard union that have none, such as a floor.
    pub fn bounds_without_the_endless(&self) -> Bounds {
        let [bounded, _] = self.clone().split();
        bounded.map_or(Bounds::Unknown, |it| it.bounds())
    }

    /// What has bounds, and what has none. Their hard union is the tree.
    pub(crate) fn split(self) -> [Option<Self>; 2] {
        if self.facts.extent.is_some() {
            return [Some(self), None];
        }
        let halves = match self.kind {
            Kind::Chain(mut links) if links.last().is_some_and(|(operator, _)| *operator == Operator::UNION) => {
                // All that comes before the last run of hard unions is one member.
                let run = links.split_off(links.iter().rposition(|it| it.0 != Operator::UNION).map_or(0, |at| at + 1));
                let mut links = links.into_iter();
                let head = links.next().map(|(_, first)| links.fold(first.chain(), |all, it| all.linked(it.0, it.1)));
                let members = head.into_iter().chain(run.into_iter().map(|(_, member)| member));
                let (bounded, endless): (Vec<_>, Vec<_>) = members.map(|it| it.split().into()).unzip();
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
