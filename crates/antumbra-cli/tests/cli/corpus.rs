//! Every model under the folder in `ANTUMBRA_CORPUS`, which `.ci/run` sets if it finds the Khronos samples.

use std::path::{Path, PathBuf};

use antumbra_import::is_model;

use crate::shell::{Shell, in_checkout};

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|it| if it.is_dir() { models_in(&it) } else { Vec::from_iter(is_model(&it).then_some(it)) })
        .collect()
}

/// Without a corpus, it has the project's own models.
#[test]
fn each_model_is_drawn_or_is_refused_for_something_that_it_requires() {
    let folder = std::env::var("ANTUMBRA_CORPUS").unwrap_or(in_checkout("scenes/files"));
    let (shell, models) = (Shell::new(), models_in(&Path::new(&in_checkout("")).join(&folder)));
    assert!(!models.is_empty(), "{folder} has no models");
    for model in models {
        let (status, ran) = shell
            .try_run("render --size 96x96 --samples 1 --time 0.6 --transparent -o a.png", &[model.to_str().unwrap()]);
        if status == Some(2)
            && (ran.stderr.contains("which Antumbra lacks") || ran.stderr.contains("needs a reader of glTF"))
        {
            println!("{}", ran.stderr.trim());
            continue;
        }
        assert_eq!(status, Some(0), "{}: {}", model.display(), ran.stderr);
        let seen = shell.picture("a.png").pixels().filter(|it| it[3] > 0 && it.0[..3] != [0; 3]).count();
        assert!(seen > 40, "{} shows {seen} pixels", model.display());
    }
}
