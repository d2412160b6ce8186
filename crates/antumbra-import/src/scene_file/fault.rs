use super::format::Name;

/// What is wrong with a scene that has been parsed.
#[derive(Debug)]
pub(super) struct Fault {
    /// The address in memory of the name that it concerns, which lies within the file's text.
    pub(super) address: Option<usize>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn at(name: &Name, cause: impl ToString) -> Self {
        Self { address: name.address, cause: cause.to_string() }
    }

    pub(super) fn anywhere(cause: impl ToString) -> Self {
        Self { address: None, cause: cause.to_string() }
    }
}
