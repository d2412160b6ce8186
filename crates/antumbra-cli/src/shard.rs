use std::str::FromStr;

/// One of several machines that split a list of work between them, an item each in turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) fn owns(self, item: usize) -> bool {
        item % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match crate::options::values::list(text, &['/']) {
            Some([number @ 1..=usize::MAX, count]) if number <= count => Ok(Self { index: number - 1, count }),
            _ => Err("expected K/N with K from 1 to N, as in 2/4"),
        }
    }
}
