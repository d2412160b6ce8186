//! What differs between operating systems.

use std::process::Command;

use crate::shell::{Shell, in_checkout};

#[test]
fn git_checks_shaders_and_scripts_out_with_lf_under_the_settings_of_windows() {
    let shell = Shell::new();
    std::fs::copy(in_checkout(".gitattributes"), shell.path(".gitattributes")).unwrap();
    ["a.wgsl", "run"].iter().for_each(|name| shell.write(name, "a\n\nb\n"));
    for words in ["init", "add .", "checkout-index --all --prefix=out/"] {
        let mut git = Command::new("git");
        // In a hook these point at the project's own repository.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        let output = shell.inside(&mut git).args(["-c", "core.autocrlf=true"]).args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(["out/a.wgsl", "out/run"].map(|name| shell.bytes(name)), [b"a\n\nb\n"; 2]);
}

#[test]
fn the_command_is_built_with_dxc_on_windows() {
    // The lock file lists what any system's build needs.
    assert!(std::fs::read_to_string(in_checkout("Cargo.lock")).unwrap().contains("name = \"mach-dxcompiler-rs\""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_that_is_killed_while_it_writes_leaves_the_old_file_and_no_other() {
    let shell = Shell::new();
    shell.write("a.stl", "old");
    for output in ["a.stl", "new.stl"] {
        // Passing the limit on a file's size raises a signal, which ends the process in the middle of its write.
        let (status, _) =
            shell.script(&format!("ulimit -c 0; ulimit -f 1; exec $0 sdf mesh menger --resolution 16 -o {output}"));
        assert_eq!((status, &*shell.script("ls -A; cat a.stl").1.stdout), (None, "a.stl\nold"));
    }
}
