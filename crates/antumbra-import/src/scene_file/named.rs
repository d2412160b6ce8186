use std::collections::BTreeMap;

use super::fault::Fault;
use super::format::{Name, Table};
use crate::error::suggestion;

/// The items of one kind.
pub(super) struct Named<'a, T> {
    kind: &'static str,
    items: BTreeMap<&'a str, T>,
}

impl<'a, T> Named<'a, T> {
    pub(super) fn of<D>(
        kind: &'static str,
        table: &'a Table<D>,
        mut make: impl FnMut(&'a Name, &'a D) -> Result<T, Fault>,
    ) -> Result<Self, Fault> {
        let items = table.0.iter().map(|(name, described)| Ok((name.text.as_str(), make(name, described)?)));
        Ok(Self { kind, items: items.collect::<Result<_, _>>()? })
    }

    pub(super) fn find(&self, name: &Name) -> Result<&T, Fault> {
        self.items.get(name.text.as_str()).ok_or_else(|| {
            let hint = suggestion(&name.text, self.items.keys().copied());
            Fault::at(name, format!("no {} is called {:?}{hint}", self.kind, name.text))
        })
    }

    /// For names that are known to be there.
    pub(super) fn get(&self, name: Option<&Name>) -> Option<&T> {
        self.items.get(name?.text.as_str())
    }
}
