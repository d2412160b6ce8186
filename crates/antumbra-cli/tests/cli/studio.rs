//! Backgrounds, the ground's shadow, the studio's light and tight framing.

use image::RgbaImage;

use crate::shell::Shell;

/// A long box of triangles, with an SDF ball on one end.
pub(crate) const MODEL: &str = r##"(
    version: 1,
    meshes: {"bar": Box(size: (3, 0.5, 1))},
    sdfs: {"ball": (shape: Sphere(radius: 0.5))},
    materials: {"red": (color: (0.8, 0.1, 0.2))},
    nodes: [(name: "toy", at: (7, 2, 0), children: [
        (name: "bar", mesh: "bar", material: "red"),
        (name: "ball", sdf: "ball", at: (1, 0.75, 0), motion: [Sway(by: (0.25, 0, 0), period: 4)]),
    ])],
)"##;

fn shot(words: &str) -> RgbaImage {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    shell.run(&format!("render a.ron {words}"), 0);
    shell.picture("a.png")
}

/// The shares of the picture that are free on the left, on top, on the right and below.
fn margins(picture: &RgbaImage) -> [f32; 4] {
    let covered = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
    let (width, height) = picture.dimensions();
    let free = |of: &dyn Fn(u32, u32) -> u32, side: u32| {
        covered().map(|(x, y, _)| of(x, y)).min().unwrap() as f32 / side as f32
    };
    [
        free(&|x, _| x, width),
        free(&|_, y| y, height),
        free(&|x, _| width - 1 - x, width),
        free(&|_, y| height - 1 - y, height),
    ]
}

#[test]
fn a_background_is_exactly_its_colour_whatever_the_light_and_changes_nothing_on_the_model() {
    for words in ["--exposure -3", "--exposure 4 --tone-mapping agx", "--lighting path --accumulate 4 --exposure 2"] {
        let [plain, backed] =
            ["--transparent", "--background #fe8001"].map(|more| shot(&format!("--size 64x36 {words} {more}")));
        let of_alpha = |alpha| plain.pixels().zip(backed.pixels()).filter(move |(plain, _)| plain[3] == alpha);
        assert!(of_alpha(0).count() > 1000 && of_alpha(0).all(|(_, backed)| backed.0 == [254, 128, 1, 255]), "{words}");
        assert!(words.contains("path") || of_alpha(255).all(|(plain, backed)| plain == backed), "{words}");
    }
}

#[test]
fn the_grounds_shadow_lies_under_the_model_fades_out_and_is_in_the_alpha_in_any_lighting() {
    let words = "--size 96x96 --orbit 0,30 --margin 0.15";
    for lighting in ["", "--lighting path --accumulate 8"] {
        let [clear, white] = ["--transparent", "--background white"]
            .map(|more| shot(format!("{words} --ground shadow {more} {lighting}").trim()));
        let is_shadow = |pixel: &image::Rgba<u8>| pixel.0[..3] == [0; 3] && (8..250).contains(&pixel[3]);
        let shadowed: Vec<_> = clear.enumerate_pixels().filter(|(.., pixel)| is_shadow(pixel)).collect();
        assert!(shadowed.len() > 200 && shadowed.iter().all(|&(_, y, _)| y > 40), "{}", shadowed.len());
        for (x, y, pixel) in shadowed {
            let light = antumbra_data::srgb_to_linear(f32::from(white[(x, y)][1]) / 255.0);
            assert!((light + f32::from(pixel[3]) / 255.0 - 1.0).abs() < 0.03);
        }
        assert!(
            (0..96).all(|along| [(along, 0), (along, 95), (0, along), (95, along)]
                .iter()
                .all(|&at| white[at].0 == [255; 4]))
        );
    }
}

#[test]
fn clear_glass_shows_the_background_through_it() {
    let shell = Shell::new();
    let glass = "(color: (1, 1, 1), transmission: 1, thickness: 1, roughness: 0)";
    shell.write("a.ron", &MODEL.replace("(color: (0.8, 0.1, 0.2))", glass));
    for lighting in ["direct", "path"] {
        shell.run(
            &format!(
                "render a.ron --size 9x9 --eye 6,2,9 --target 6,2,0 --fov 1 --background 00c000 --lighting {lighting}"
            ),
            0,
        );
        let [red, green, ..] = shell.picture("a.png")[(4, 4)].0;
        assert!(red < 90 && green > 170, "{lighting}: {red}, {green}");
    }
}

#[test]
fn tight_framing_leaves_the_margin_whatever_the_lens_and_the_pictures_shape() {
    for words in [
        "200x100 --orbit 20,10",
        "100x200 --fov 15",
        "100x100 --fov 100 --orbit -140,50",
        "200x60 --orthographic",
        "99x99 --orbit 0,90",
    ] {
        let free = margins(&shot(&format!("--transparent --margin 0.1 --size {words}")));
        let is_tight = |axis: usize| free[axis].max(free[axis + 2]) < 0.13;
        assert!(free.iter().all(|&it| it > 0.08) && (is_tight(0) || is_tight(1)), "{words}: {free:?}");
    }
}

#[test]
fn a_narrow_field_of_view_moves_the_camera_back_only_if_it_would_crop() {
    assert!(margins(&shot("--size 96x54 --transparent --fov 10")).iter().all(|&free| free > 0.03));
    let [usual, narrower] =
        ["35", "30"].map(|fov| margins(&shot(&format!("--size 192x108 --transparent --fov {fov}"))));
    assert!(narrower[0] < usual[0] && narrower[0] > 0.15, "{usual:?}, {narrower:?}");
}

#[test]
fn a_tight_turntable_keeps_all_in_view_and_its_shards_equal_it_with_the_grounds_shadow() {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    shell.run("render a.ron --size 96x54 --transparent --margin 0.05 --turntable --frames 8 --fps 4", 0);
    let least = (0..8).flat_map(|frame| margins(&shell.picture(&format!("a-000{frame}.png")))).fold(1.0, f32::min);
    assert!((0.03..0.1).contains(&least), "{least}");

    shell.write("b.ron", &MODEL.replace(r#"sdf: "ball""#, r#"mesh: "bar""#).replace("by: (0.25", "by: (0"));
    let words = "render b.ron --size 48x27 --ground shadow --turntable --frames 3";
    shell.run(words, 0);
    shell.run(&format!("{words} --shard 3/3 -o part.png"), 0);
    assert!(shell.bytes("part-0002.png") == shell.bytes("b-0002.png"));
}

#[test]
fn the_studio_lights_white_as_white_and_turns_with_the_camera() {
    let shell = Shell::new();
    shell.write("a.ron", r#"(version: 1, meshes: {"a": Sphere(radius: 1)}, materials: {"a": (color: (1, 1, 1))}, nodes: [(mesh: "a", material: "a")])"#);
    for (name, words) in [("front", "0,0"), ("side", "90,0"), ("both", "90,0 --environment-rotation 90")] {
        shell.run(&format!("render a.ron --size 32x32 --environment studio -o {name}.png --orbit {words}"), 0);
    }
    assert!((225..255).contains(&shell.picture("front.png")[(16, 16)][1]));
    shell.run("diff front.png both.png --steps 3", 0);
    shell.run("diff front.png side.png --steps 30", 1);
}

#[test]
fn a_suns_size_and_strength_and_the_quality_stand_for_what_the_manual_says() {
    let same = |a: &str, b: &str| shot(&format!("--size 32x18 {a}")) == shot(&format!("--size 32x18 {b}"));
    assert!(same("--sun 1,1,1 --sun-strength 3", "--sun 1,1,1") && !same("--sun-strength 1", "--sun-strength 2"));
    assert!(!same("--sun-size 0.3", "--sun-size 30"));
    assert!(same("--quality good", "--lighting path") && same("--quality draft", "--lighting direct"));
    assert!(same("--quality final --accumulate 2 --denoise off", "--lighting path --accumulate 2 --denoise off"));
}

#[test]
fn a_wrong_option_is_refused_with_its_mend() {
    for (words, mend) in [
        ("--background #ffff", "as in '#ffffff'"),
        ("--background white --transparent", "cannot be used with"),
        ("--orbit 0,100", "from -90 to 90"),
        ("--margin 0.5", "under 0.5"),
        ("--orthographic --fov 20", "leave out --fov"),
        ("--environment-rotation 9", "give --environment"),
        ("--transparent -o a.jpg", "give --background"),
        ("-o a.mp4", "needs --frames"),
        ("--frames 2 --size 33x20 -o a.mp4", "try --size 34x20"),
        ("--frames 2 --shard 1/2 -o a.gif", "write a sequence"),
        ("-o a.tiff", ".webp or .gif"),
    ] {
        let ran = Shell::new().run(&format!("render orrery {words}"), 2);
        assert!(ran.stderr.contains(mend), "{words}: {ran:?}");
    }
}
