//! `--ceiling`: a budget that is a plain number, such as a game's time for a frame.

use std::str::FromStr;

use serde_json::Value;

use crate::stats::Record;

#[derive(Clone, Debug)]
pub(super) struct Ceiling {
    /// Its name in `--stats`, with a dot before a stage's.
    figure: String,
    most: f64,
}

impl FromStr for Ceiling {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').and_then(|(figure, most)| Some((figure.trim(), most.trim().parse().ok()?)));
        let (figure, most) = parts
            .filter(|(_, most)| (0.0..f64::INFINITY).contains(most))
            .ok_or("expected a figure and a number from 0, as in gpu_ms.frame=16.6")?;
        let field = figure.split_once('.').map_or(figure, |(field, _)| field);
        match serde_json::to_value(Record::default()).unwrap_or_default()[field] {
            Value::Number(_) if field == figure => {}
            Value::Object(_) if field != figure => {}
            _ => return Err("expected a number that --stats writes, such as gpu_ms.frame or gpu_memory_bytes"),
        }
        Ok(Self { figure: figure.to_owned(), most })
    }
}

impl Ceiling {
    /// Whether the record is under it, and a line that says so. A figure that was not measured is under no ceiling.
    pub(super) fn check(&self, record: &Record) -> (bool, String) {
        let (Self { figure, most }, scene) = (self, &record.scene);
        let stats = serde_json::to_value(record).unwrap_or_default();
        match figure.split('.').fold(&stats, |parent, key| &parent[key]).as_f64() {
            Some(value) if value <= *most => {
                (true, format!("ok      {scene}: {figure} is {value}, within its ceiling of {most}"))
            }
            Some(value) => (false, format!("FAILED  {scene}: {figure} is {value}, over its ceiling of {most}")),
            None => (false, format!("FAILED  {scene}: {figure} has a ceiling, and was not measured")),
        }
    }
}
