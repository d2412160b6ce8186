//! Says what a first picture is waiting for, if it takes long.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

const LONG: Duration = Duration::from_secs(4);

/// A warning that comes only if this is not dropped in time.
pub(crate) struct Patience {
    _alive: Sender<()>,
}

impl Patience {
    pub(crate) fn start(doing: &'static str) -> Self {
        let (alive, dropped) = channel();
        std::thread::spawn(move || {
            if dropped.recv_timeout(LONG) == Err(RecvTimeoutError::Timeout) {
                tracing::warn!("this is taking a while: {doing}");
            }
        });
        Self { _alive: alive }
    }
}
