use antumbra_data::Alpha;
use antumbra_import::{Importer, Up};
use glam::{Vec2, Vec3};

use crate::assert_refused;
use crate::drawn::{Drawn, importer, png, scene_of};

const SQUARE: &str = "mtllib my materials.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
    usemtl paint\nf 1/1 2/2 3/3 -1/-1\n";

fn painted(library: &str, images: &[(&str, &[u8])]) -> Drawn {
    let library = format!("newmtl paint\n{library}\n");
    Drawn::of(&[&[("a.obj", SQUARE.as_bytes()), ("my materials.mtl", library.as_bytes())], images].concat())
}

#[test]
fn a_polygon_has_its_coordinates_and_its_librarys_material() {
    let drawn = painted("Kd 1 0.5 0\nKe 0 0 2\nd 0.25\nNs 30", &[]).warned(&[]);
    let material = drawn.materials[0];
    assert_eq!((drawn.area(), drawn.corner_at([0.0; 3]).uv), (Vec3::Z * 2.0, Vec2::Y));
    assert_eq!((material.color.to_array(), material.alpha), ([1.0, 0.5, 0.0, 0.25], Alpha::Blend));
    assert_eq!((material.emissive, material.roughness), (Vec3::Z * 2.0, 0.5));
}

#[test]
fn a_librarys_images_are_packed_as_gltfs_are() {
    let [color, mask, rough, metal] =
        [[9, 8, 7, 255], [0, 0, 0, 255], [40, 40, 40, 255], [90, 90, 90, 255]].map(|texel| png(&[texel]));
    let images = [("a b.png", &*color), ("mask.png", &mask), ("r.png", &rough), ("m.png", &metal)];
    let drawn =
        painted("Kd 0 0 0\nPr 0.1\nmap_Kd -s 2 3 1 a b.png\nmap_d mask.png\nmap_Pr r.png\nmap_Pm m.png", &images);
    let (material, drawn) = (drawn.materials[0], drawn.warned(&[]));
    assert_eq!((drawn.texture(material.maps.color).texels(), material.alpha), (&[9, 8, 7, 0][..], Alpha::Cutout(0.5)));
    assert_eq!(drawn.texture(material.maps.metallic_roughness).texels()[1..3], [40, 90]);
    assert_eq!([material.color.x, material.roughness, material.metallic], [1.0; 3]);
    assert_eq!(material.maps.color.unwrap().uv_of(&drawn.corner_at([2.0, 1.0, 0.0])), Vec2::new(2.0, -2.0));
}

#[test]
fn an_obj_gives_the_same_mesh_however_it_was_saved() {
    let text = "# Café\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    let saved: [Vec<u8>; 6] = [
        text.into(),
        format!("\u{feff}{}", &text[8..]).into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").replace(' ', "\t").into(),
        text.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    saved.iter().for_each(|bytes| assert_eq!(Drawn::of(&[("A.OBJ", bytes)]).warned(&[]).area(), Vec3::Z / 2.0));
}

#[test]
fn a_missing_library_image_or_vertex_costs_only_itself() {
    assert_eq!(Drawn::of(&[("a.obj", SQUARE.as_bytes())]).warned(&["my materials.mtl"]).triangles.len(), 2);
    assert_eq!(painted("Kd 1 0 0\nmap_Kd gone.png", &[]).warned(&["gone.png"]).materials[0].color.y, 0.0);
    let drawn = Drawn::of(&[("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2 9\n")]);
    assert_eq!(drawn.warned(&["a face uses a vertex that is not there"]).triangles.len(), 1);
    assert_refused(scene_of(&Importer::default(), &[("a.obj", b"<html>")]), "not a valid OBJ file");
}

#[test]
fn an_obj_names_files_outside_its_folder_only_when_that_is_allowed() {
    let image = png(&[[0; 4]]);
    for (library, named) in [("../m.mtl", "t.png"), ("m.mtl", "../t.png")] {
        let (model, text) = (SQUARE.replace("my materials.mtl", library), format!("newmtl paint\nmap_Kd {named}\n"));
        let files =
            [("in/a.obj", model.as_bytes()), (&format!("in/{library}"), text.as_bytes()), ("in/../t.png", &image)];
        assert_eq!(Drawn::of(&files).warned(&["outside the model's folder"]).materials[0].maps.color, None);
        let allowed = scene_of(&importer(|importer| importer.outside_files = true), &files);
        assert!(Drawn::at(allowed, 0.0).warned(&[]).materials[0].maps.color.is_some());
    }
}

#[test]
fn an_obj_past_a_limit_is_refused() {
    let opened = scene_of(&importer(|importer| importer.thrift = 1 << 16), &[("a.obj", &b"v 0 0 0\n".repeat(1025))]);
    assert_refused(opened, "1025 vertices or more");
}

#[test]
fn normals_are_made_smooth_across_a_gentle_fold_and_sharp_across_a_crease() {
    let normals_on_the_fold = |degrees: f32| {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let text = format!("v 0 0 0\nv 0 1 0\nv -1 0 0\nv {cosine} 0 {sine}\nf 1 2 3\nf 2 1 4\n");
        let drawn = Drawn::of(&[("a.obj", text.as_bytes())]);
        let on_the_fold = drawn.corners().filter(|corner| corner.position == Vec3::ZERO);
        on_the_fold.map(|corner| corner.normal.angle_between(Vec3::Z).to_degrees().round()).collect::<Vec<_>>()
    };
    assert_eq!([30.0, 40.0].map(normals_on_the_fold), [[15.0, 15.0], [0.0, 40.0]]);
}

#[test]
fn a_z_up_model_is_stood_upright_alone_or_in_a_scene_file() {
    let model = ("a.obj", &b"v 0 0 0\nv 1 0 0\nv 0 -2 3\nf 1 2 3\n"[..]);
    let (scene, z_up) =
        (("a.ron", &br#"(version: 1, nodes: [(model: "a.obj")])"#[..]), importer(|importer| importer.up = Some(Up::Z)));
    for files in [&[model][..], &[scene, model]] {
        assert_eq!(Drawn::at(scene_of(&z_up, files), 0.0).bounds(), [[0.0; 3], [1.0, 3.0, 2.0]]);
    }
    let in_scene = ("a.ron", &br#"(version: 1, nodes: [(model: "a.obj", rotate: (-90, 0, 0))])"#[..]);
    assert_eq!(Drawn::of(&[in_scene, model]).bounds(), [[0.0; 3], [1.0, 3.0, 2.0]]);
}

#[test]
fn a_survey_in_map_coordinates_keeps_its_millimetres() {
    let text = b"v 5000000 0 0\nv 5000000.001 0 0\nv 5000000 0.001 0\nf 1 2 3\n";
    let frame = Drawn::of(&[("a.obj", text)]).frame;
    let (instance, meshes) = (frame.writes[0].1, &frame.assets.meshes);
    let reach = instance.pose.position().x + f64::from(meshes.get(instance.mesh).unwrap().bounds().max.x);
    assert!((reach - 5_000_000.001).abs() < 1e-6, "{reach}");
}

#[test]
fn vertices_alone_are_points_in_their_own_colours() {
    let drawn = Drawn::of(&[("a.obj", b"v 0 0 0 1 0 0\nv 1 1 1 1 0 0\n")]).warned(&[]);
    assert!(drawn.triangles.len() == 16 && drawn.corners().all(|corner| corner.color.truncate() == Vec3::X));
}
