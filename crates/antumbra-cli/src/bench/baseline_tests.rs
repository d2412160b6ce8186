use super::*;
use crate::stats::Stages;

fn on(adapter: &str, class: &str) -> Record {
    Record {
        scene: "town".to_owned(),
        adapter: adapter.to_owned(),
        adapter_class: class.to_owned(),
        backend: "vulkan".to_owned(),
        tracer: "compute",
        size: [640, 360],
        uploaded_bytes: 1000,
        gpu_memory_bytes: 1000,
        gpu_ms: Stages(vec![("frame", 2.0)]),
        ..Record::default()
    }
}

fn passes(recorded: &Record, checked: &Record) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let baselines = Baselines::new(folder.path());
    baselines.record(recorded).unwrap();
    baselines.check(checked).unwrap().0
}

fn slow(record: Record) -> Record {
    Record { gpu_ms: Stages(vec![("frame", 3.0)]), ..record }
}

#[test]
fn times_are_held_only_on_the_gpu_that_recorded_them_and_never_on_lavapipe() {
    let (one, other, software) = (on("One", "vulkan-amd"), on("Other", "vulkan-amd"), on("llvmpipe", "lavapipe"));
    assert!(passes(&one, &one));
    assert!(!passes(&one, &slow(one.clone())));
    assert!(passes(&one, &Record { size: [1280, 720], ..slow(one.clone()) }));
    assert!(passes(&one, &slow(other)));
    assert!(passes(&software, &slow(software.clone())));
}

#[test]
fn counters_are_held_on_any_adapter_at_any_size_and_memory_at_the_same_size() {
    let (one, other) = (on("One", "vulkan-amd"), on("llvmpipe", "lavapipe"));
    assert!(!passes(&one, &Record { uploaded_bytes: 1001, size: [1, 1], ..other.clone() }));
    assert!(!passes(&one, &Record { static_builds: 1, ..other.clone() }));
    assert!(!passes(&one, &Record { allocations: 100, ..other.clone() }));
    assert!(!passes(&one, &Record { gpu_memory_bytes: 2000, ..other.clone() }));
    assert!(passes(&one, &Record { gpu_memory_bytes: 2000, size: [1280, 720], ..other }));
}

#[test]
fn a_baseline_for_another_tracer_backend_or_scene_is_a_missing_one() {
    let one = on("One", "vulkan-amd");
    assert!(!passes(&one, &Record { tracer: "ray-query", ..one.clone() }));
    assert!(!passes(&one, &Record { backend: "metal".to_owned(), ..one.clone() }));
    assert!(!passes(&one, &Record { scene: "swarm".to_owned(), ..one.clone() }));
}

#[test]
fn recording_keeps_other_runs_and_never_overwrites_a_file_that_it_cannot_read() {
    let (folder, one) = (tempfile::tempdir().unwrap(), on("One", "vulkan-amd"));
    let baselines = Baselines::new(folder.path());
    let path = [&one, &Record { samples: 4, ..one.clone() }, &one].map(|it| baselines.record(it).unwrap())[0].clone();
    assert_eq!(read(&path).unwrap().len(), 2);
    std::fs::write(&path, "\u{feff}{\"version\": 2}").unwrap();
    assert!(baselines.record(&one).unwrap_err().to_string().contains("format version 2"));
    assert!(std::fs::read_to_string(&path).unwrap().ends_with("2}"));
}

#[test]
fn a_baseline_of_format_version_1_opens_whole() {
    let path = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/fixtures/version-1/baseline.json"));
    let stored: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(serde_json::to_value(read(path).unwrap()).unwrap(), stored["runs"]);
}

#[test]
fn a_gpu_time_that_cannot_be_true_is_never_recorded() {
    let folder = tempfile::tempdir().unwrap();
    for ms in [0.0, -1.0, f64::NAN, 1.8e13] {
        let record = Record { gpu_ms: Stages(vec![("frame", ms)]), ..on("One", "metal-apple") };
        assert!(Baselines::new(folder.path()).record(&record).unwrap_err().to_string().contains("cannot be true"));
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_run_with_zero_or_no_gpu_times_does_not_meet_their_budgets() {
    let one = Record { cpu_ms: Stages(vec![("frame", 1.0)]), ..on("One", "metal-apple") };
    for stages in [vec![("frame", 0.0)], vec![("frame", f64::NAN)], vec![]] {
        assert!(!passes(&one, &Record { gpu_ms: Stages(stages), ..one.clone() }));
    }
}
