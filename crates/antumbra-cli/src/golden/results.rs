//! The outcomes of one run, each printed as it comes.

use antumbra_golden::Outcome;

use crate::output::say;
use crate::{Result, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ok,
    Blessed,
    Failed,
}

#[derive(Default)]
pub(super) struct Results {
    pub(super) outcomes: Vec<Outcome>,
    has_failure: bool,
    /// Why scenes could not be drawn.
    errors: Vec<String>,
}

impl Results {
    pub(super) fn add(&mut self, status: Status, outcome: Outcome) -> Result<()> {
        self.has_failure |= status == Status::Failed;
        let word = match status {
            Status::Ok => "ok",
            Status::Blessed => "blessed",
            Status::Failed => "FAILED",
        };
        self.print_and_keep(word, outcome)
    }

    pub(super) fn add_error(&mut self, name: &str, cause: &str) -> Result<()> {
        self.errors.push(cause.to_owned());
        self.print_and_keep("ERROR", Outcome::error(name, cause))
    }

    fn print_and_keep(&mut self, word: &str, outcome: Outcome) -> Result<()> {
        say(format_args!("{word:<8}{:<16} {}", outcome.name, outcome.summary))?;
        self.outcomes.push(outcome);
        Ok(())
    }

    /// An error, if any scene met one.
    pub(super) fn verdict(self) -> Result<Verdict> {
        match &self.errors[..] {
            [] => Ok(Verdict::of(!self.has_failure)),
            [only] => Err(only.as_str().into()),
            [first, ..] => Err(format!("{} scenes met an error; the first: {first}", self.errors.len()).into()),
        }
    }
}
