//! Says what a first picture is waiting for, if it takes long.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

const LONG: Duration = Duration::from_secs(4);

/// It is silent for good once it is dropped.
pub(crate) struct Patience(Sender<&'static str>);

impl Patience {
    pub(crate) fn start(mut doing: &'static str) -> Self {
        let (sender, receiver) = channel();
        let due = Instant::now() + LONG;
        std::thread::spawn(move || {
            loop {
                match receiver.recv_timeout(due.saturating_duration_since(Instant::now())) {
                    Ok(next) => doing = next,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
            }
            std::iter::once(doing).chain(receiver).for_each(|doing| tracing::warn!("this is taking a while: {doing}"));
        });
        Self(sender)
    }

    pub(crate) fn now(&self, doing: &'static str) {
        let _ = self.0.send(doing);
    }
}
