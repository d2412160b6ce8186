//! Contenders that take turns at the same rays.

use std::time::{Duration, Instant};

use crate::{Result, median};

const WARM_UP: Duration = Duration::from_millis(400);

pub(crate) trait Contender {
    /// Traces every ray once, and returns the GPU's milliseconds between two timestamps of the encoder.
    fn trace(&mut self) -> Result<f64>;
    /// The [words](crate::ray_sets::Kind::words) of each ray's answer.
    fn outputs(&self) -> Result<Vec<u32>>;
}

/// Each contender's median.
pub(crate) fn race(contenders: &mut [Box<dyn Contender>], rounds: usize) -> Result<Vec<f64>> {
    // An idle GPU lowers its clock, and takes a while to raise it again.
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        contenders.iter_mut().try_for_each(|contender| contender.trace().map(drop))?;
    }
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            // The first warms the caches that the other contender has used.
            contender.trace()?;
            times.push(contender.trace()?);
        }
    }
    Ok(times.into_iter().map(median).collect())
}
