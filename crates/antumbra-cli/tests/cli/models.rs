//! The options that say how a model is read.

use crate::shell::Shell;

const SMALL: &str = "--size 48x27 --samples 1";
const TRIANGLE: &str = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

#[test]
fn a_flaw_is_one_warning_but_an_error_for_strict_and_for_golden() {
    let shell = Shell::new();
    shell.write("a.obj", TRIANGLE);
    shell.write("a.mtl", "newmtl a\nKd 1 0 0\n");
    assert_eq!(shell.run(&format!("render a.obj {SMALL} --strict -o whole.png"), 0).stderr, "");
    shell.write("a.mtl", "newmtl a\nKd 1 0 0\nmap_Kd absent.png\n");
    let warning = shell.run(&format!("render a.obj {SMALL}"), 0).stderr;
    assert!(warning.lines().count() == 1 && warning.contains("absent.png"), "{warning}");
    assert!(shell.bytes("a.png") == shell.bytes("whole.png"));
    for words in ["render a.obj --strict", "golden bless a.obj", "golden check a.obj"] {
        assert!(shell.run(words, 2).stderr.contains("absent.png"), "{words}");
    }
}

#[test]
fn a_z_up_model_with_a_shrunk_texture_is_drawn_as_one_that_was_made_so() {
    let shell = Shell::new();
    let draw = |model: &str, greys: &[u8], options: &str| {
        shell.write("a.obj", model);
        shell.write("a.mtl", "newmtl a\nmap_Kd t.png\n");
        image::GrayImage::from_raw(greys.len() as u32, 1, greys.into()).unwrap().save(shell.path("t.png")).unwrap();
        shell.run(&format!("render a.obj {SMALL} --view albedo{options}"), 0);
        shell.picture("a.png")
    };
    let (made_so, z_up) = (draw(TRIANGLE, &[188], ""), TRIANGLE.replace("v 0 2 0", "v 0 0 2"));
    assert!(draw(&z_up, &[0, 255], " --up Z --max-texture-size 1") == made_so);
    assert!(draw(&z_up, &[0, 255], " --up z") != made_so);
}

#[test]
fn a_variant_that_a_model_lacks_is_refused() {
    let ran =
        Shell::new().run_with("render --variant red", &[&crate::shell::in_checkout("scenes/files/windmill.glb")], 2);
    assert!(ran.stderr.contains(r#"has no variant "red"; it has none"#), "{ran:?}");
}

#[test]
fn the_stl_that_is_written_covers_the_same_pixels_as_the_glb() {
    let shell = Shell::new();
    shell.write("a.ron", r#"(version: 1, sdfs: {"a": (shape: Torus(radius: 1, tube: 0.3))}, nodes: [(sdf: "a")])"#);
    let [stl, glb] = ["a.stl", "a.glb"].map(|model| {
        shell.run(&format!("sdf mesh a.ron --resolution 24 -o {model}"), 0);
        shell.run(&format!("render {model} {SMALL} --strict --transparent"), 0);
        shell.picture("a.png").pixels().map(|pixel| pixel[3]).collect::<Vec<_>>()
    });
    assert!(stl == glb && stl.contains(&255));
}

#[test]
fn an_sdf_that_nests_128_deep_is_drawn() {
    let (shell, balls) = (Shell::new(), "(shape: Sphere(radius: 0.3)), (shape: Sphere(radius: 0.2))");
    let part = format!("(at: (0.02, 0, 0), smooth: 0.01, union: [{balls}, ");
    let tree = part.repeat(127) + "(shape: Sphere(radius: 1))" + &"])".repeat(127);
    shell.write("a.ron", &format!(r#"(version: 1, sdfs: {{"a": {tree}}}, nodes: [(sdf: "a")])"#));
    shell.run(&format!("render a.ron {SMALL} --transparent --eye 2.54,0.9,0.9 --target 2.54,0.9,0 --fov 5"), 0);
    // Only the innermost ball reaches so high.
    assert!(shell.picture("a.png").pixels().all(|pixel| pixel[3] == 255));
}
