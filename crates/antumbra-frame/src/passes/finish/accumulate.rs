use super::{Film, MEANS, film};
use crate::error::Result;
use crate::recording::Recorder;

/// Returns the mean of the still's frames so far.
pub(crate) fn accumulate(recorder: &mut Recorder, fresh: Film) -> Result<Film> {
    let count = recorder.accumulated as usize;
    if count == 0 {
        return Ok(fresh);
    }
    let [history, mean] = [count - 1, count].map(|turn| film(recorder, MEANS[turn % 2], 1));
    let (history, mean) = (history?, mean?);
    recorder.for_each_pixel("accumulate", &[&fresh, &history.called("history"), &mean.called("next_film")])?;
    Ok(mean)
}
