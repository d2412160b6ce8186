//! `--passes`, `--cameras`, `--pick` and `info`.

use exr::prelude::FlatSamples;
use glam::{DMat4, DVec2, DVec3, Vec3Swizzles};
use serde_json::json;

use crate::shell::{Shell, in_checkout};
use crate::studio::MODEL;

const ALL: &str = "--size 96x64 --passes depth,normal,albedo,id,motion";

struct Passes {
    channels: Vec<exr::prelude::AnyChannel<FlatSamples>>,
    description: serde_json::Value,
}

impl Passes {
    fn beside(shell: &Shell, stem: &str) -> Self {
        let image = exr::prelude::read_first_flat_layer_from_file(shell.path(&format!("{stem}.passes.exr"))).unwrap();
        Self {
            channels: image.layer_data.channel_data.list.into_vec(),
            description: shell.json(&format!("{stem}.json")),
        }
    }

    fn at(&self, name: &str, pixel: usize) -> f64 {
        match &self.channels.iter().find(|channel| channel.name == *name).unwrap().sample_data {
            FlatSamples::U32(ids) if name == "id" => ids[pixel].into(),
            FlatSamples::F32(values) if name != "id" => values[pixel].into(),
            _ => panic!("{name} has the wrong type"),
        }
    }

    fn to_camera(&self) -> DMat4 {
        DMat4::from_cols_array_2d(&serde_json::from_value(self.description["world_to_camera"].clone()).unwrap())
            .transpose()
    }

    /// Pixels from the principal point, for each unit at this depth.
    fn scale(&self, depth: f64) -> DVec2 {
        let spread = if self.description["projection"] == "orthographic" { 1.0 } else { depth };
        DVec2::new(self.intrinsic("fx"), -self.intrinsic("fy")) / spread
    }

    fn intrinsic(&self, name: &str) -> f64 {
        self.description["intrinsics"][name].as_f64().unwrap()
    }

    fn project(&self, point: DVec3) -> DVec2 {
        let seen = self.to_camera().transform_point3(point);
        seen.xy() * self.scale(-seen.z) + DVec2::new(self.intrinsic("cx"), self.intrinsic("cy"))
    }

    fn unproject(&self, centre: DVec2, depth: f64) -> DVec3 {
        let aside = (centre - DVec2::new(self.intrinsic("cx"), self.intrinsic("cy"))) / self.scale(depth);
        self.to_camera().inverse().transform_point3(aside.extend(-depth))
    }
}

#[test]
fn each_pixel_goes_back_onto_its_object_and_its_motion_back_to_the_frame_before() {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    for words in ["--margin 0.05", "--orthographic --lighting path --accumulate 2"] {
        shell.run(&format!("render a.ron {ALL} --turntable --frames 12 --fps 1 --shard 1/12 {words}"), 0);
        shell.run(&format!("render a.ron {ALL} --turntable --frames 12 --fps 1 --shard 2/12 {words}"), 0);
        let (before, now, mut counts) = (Passes::beside(&shell, "a-0000"), Passes::beside(&shell, "a-0001"), [0; 2]);
        for pixel in 0..96 * 64 {
            let (id, centre) = (now.at("id", pixel), DVec2::new((pixel % 96) as f64, (pixel / 96) as f64) + 0.5);
            if id == 0.0 {
                assert_eq!(now.at("Z", pixel), f64::INFINITY);
                continue;
            }
            let (named, point) = (&now.description["ids"][id.to_string()], now.unproject(centre, now.at("Z", pixel)));
            let normal = DVec3::from(["N.X", "N.Y", "N.Z"].map(|name| now.at(name, pixel)));
            let is_ball = named["name"] == "ball";
            if is_ball {
                assert!((point - 0.5 * normal).distance(DVec3::new(8.25, 2.75, 0.0)) < 0.02, "{point}");
            } else {
                let half_size = DVec3::new(1.5, 0.25, 0.5);
                assert!((((point - DVec3::new(7.0, 2.0, 0.0)) / half_size).dot(normal) - 1.0).abs() < 0.01, "{point}");
                assert!(named["name"] == "bar" && (now.at("albedo.R", pixel) - 0.8).abs() < 1e-3);
            }
            let motion = DVec2::new(now.at("motion.X", pixel), now.at("motion.Y", pixel));
            let earlier = before.project(point - DVec3::X * if is_ball { 0.25 } else { 0.0 });
            assert!(
                (centre - motion).distance(earlier) < 0.05 && named["ancestors"] == json!(["toy"]),
                "{centre}: {motion}"
            );
            counts[usize::from(is_ball)] += 1;
        }
        assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
    }
}

#[test]
fn a_file_of_cameras_gives_each_ones_picture_and_takes_back_a_matrix_that_passes_wrote() {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    shell.run(&format!("render a.ron {ALL} --eye 9,5,6 --target 7,2,0 --fov 40 -o one.png"), 0);
    let cameras = json!([
        {"eye": [7, 2, 9], "target": [7, 2, 0], "up": [1, 0, 0]},
        {"eye": [9, 5, 6], "target": [7, 2, 0], "fov": 40},
        {"world_to_camera": shell.json("one.json")["world_to_camera"], "fov": 40},
    ]);
    shell.write("views.json", &format!("\u{feff}{cameras}"));
    assert_eq!(shell.run("render a.ron --size 96x64 --cameras views.json", 0).stdout.lines().count(), 3);
    for (frame, status) in [(0, 1), (1, 0), (2, 0)] {
        shell.run(&format!("diff one.png a-000{frame}.png"), status);
    }
    for (text, cause) in [
        (r#"[{"eye": [1, 1, 1]}]"#, "camera 0 needs either"),
        (r#"[{"ey": 1}]"#, "unknown field `ey`"),
        ("[]", "has 0 cameras"),
    ] {
        shell.write("views.json", text);
        assert!(shell.run("render a.ron --cameras views.json", 2).stderr.contains(cause));
    }
}

#[test]
fn a_pick_names_the_node_and_those_above_it() {
    let shell = Shell::new();
    shell.write("a.ron", MODEL);
    for (target, name) in [("6,2,0", r#""bar" in "toy", slot 0"#), ("8,2.8,0", r#""ball" in "toy", SDF object 0"#)] {
        let ran =
            shell.run(&format!("render a.ron --size 9x9 --eye 7,3,9 --target {target} --pick 4,4 --passes id"), 0);
        assert!(ran.stdout.contains(name), "{ran:?}");
    }
}

#[test]
fn info_says_what_a_file_holds_without_an_adapter() {
    let shell = Shell::new();
    let info = |file: &str| {
        let (status, ran) = shell.script(&format!("WGPU_BACKEND=noop $0 info '{file}' --json"));
        assert_eq!(status, Some(0), "{ran:?}");
        serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()
    };
    shell.write("a.ron", &MODEL.replace(r#"sdf: "ball""#, r#"mesh: "bar""#));
    let scene = info("a.ron");
    assert_eq!(scene["bounds"], json!({"min": [5.5, 1.75, -0.5], "max": [9.5, 3.0, 0.5], "size": [4.0, 1.25, 1.0]}));
    assert_eq!(["instances", "triangles", "distinct_triangles"].map(|name| &scene["counts"][name]), [2, 24, 12]);
    assert_eq!(info(&in_checkout("scenes/files/octopus.glb"))["animations"].as_array().unwrap().len(), 2);

    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"name": "set"}], "extensionsUsed": ["KHR_materials_variants"],
        "cameras": [{"name": "wide", "type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Navy"}]}},
    });
    shell.write("b.gltf", &model.to_string());
    let text = shell.run("info b.gltf", 0).stdout;
    assert!(
        ["\"set\"", "\"wide\"", "\"Navy\"", "KHR_materials_variants", "nothing to draw"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
}
