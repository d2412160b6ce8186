//! The manual's tutorial works, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::shell::{Shell, in_checkout};

fn read(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().replace("\r\n", "\n")
}

/// A page's text outside its code blocks, or inside them. Each block starts with its language.
fn parts(text: &str, are_code: bool) -> impl Iterator<Item = &str> {
    text.split("```").skip(are_code.into()).step_by(2)
}

#[test]
fn each_step_of_the_tutorial_draws_something_new() {
    let (shell, mut scene) = (Shell::new(), String::new());
    for block in parts(&read(in_checkout("docs/tutorial.md").as_ref()), true) {
        match block.split_once('\n').unwrap() {
            ("ron", whole) if whole.starts_with('(') => scene = whole.to_owned(),
            ("ron", node) => scene.insert_str(scene.rfind("    ],").unwrap(), node),
            (_, commands) => {
                shell.write("desk.ron", &scene);
                for line in commands.lines() {
                    let words = line.strip_prefix("antumbra ").unwrap().trim_end_matches("# fails").trim_end();
                    shell.run(&words.replace("640x360", "96x54"), line.ends_with("# fails").into());
                }
            }
        }
    }
    let pictures = ["first", "second", "direct", "bounced"].map(|name| shell.picture(&format!("{name}.png")));
    assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]) && shell.path("golden-report.html").exists());
}

/// What GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = read(page);
    let headings = parts(&text, false).flat_map(str::lines).filter(|line| line.starts_with('#'));
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let anchor = |line: &str| line.chars().filter(is_kept).collect::<String>().trim().replace(' ', "-").to_lowercase();
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let within = |folder| std::fs::read_dir(in_checkout(folder)).unwrap().map(|entry| entry.unwrap().path());
    let pages = within("").chain(within("docs")).chain(within(".github"));
    let pages = pages.chain(within("crates").map(|folder| folder.join("README.md")));
    let (mut links, mut broken) = (0, Vec::<(PathBuf, String)>::new());
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let text = read(&page);
        let targets = parts(&text, false).flat_map(|prose| prose.split("](").skip(1));
        for link in targets.filter_map(|rest| rest.split(')').next()).filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').map_or((link, None), |(file, anchor)| (file, Some(anchor)));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            if !(target.exists() && anchor.is_none_or(|anchor| anchors(&target).iter().any(|known| known == anchor))) {
                broken.push((page.clone(), link.to_owned()));
            }
            links += 1;
        }
    }
    assert!(links > 100 && broken.is_empty(), "{broken:#?}");
}
