use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Result;

/// What the start of an HTML report holds, and the start of a JUnit one.
const MARKS: [&str; 2] = ["<title>Antumbra goldens</title>", "<testsuites name=\"Antumbra goldens\""];

/// Removes an earlier run's report, which would pass for this run's. Any other file is left alone.
pub(crate) fn remove_old_report(path: &Path) -> Result<()> {
    let is_stream = path.starts_with("/dev/fd") || path.parent() == Some("/dev".as_ref());
    let mut start = Vec::new();
    if is_stream || !path.is_file() || File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).is_err()
    {
        return Ok(());
    }
    if MARKS.iter().any(|mark| String::from_utf8_lossy(&start).contains(mark)) {
        let removed = path.canonicalize().and_then(std::fs::remove_file);
        // Another shard may have been quicker.
        if let Some(error) = removed.err().filter(|_| path.exists()) {
            return Err(format!("{}: the old report cannot be removed: {}", path.display(), error.kind()).into());
        }
    }
    Ok(())
}
