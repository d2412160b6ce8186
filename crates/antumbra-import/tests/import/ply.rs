use antumbra_import::Importer;
use glam::{Vec2, Vec3};

use crate::assert_refused;
use crate::drawn::{Drawn, png, scene_of};

/// An arrowhead, whose notch a fan from its first corner would cover.
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 1.0, 0.0], [2.0, 0.0, 0.0], [1.0, 3.0, 0.0]];
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";

fn header(format: &str, rest: &str) -> String {
    let position = ["x", "y", "z"].map(|axis| format!("property float {axis}\n")).concat();
    let color = ["red", "green", "blue"].map(|channel| format!("property uchar {channel}\n")).concat();
    format!("ply\nformat {format} 1.0\nelement vertex 4\n{position}{color}{rest}end_header\n")
}

fn text(more_header: &str, more_rows: &str) -> String {
    header("ascii", more_header) + &CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 255 188 0\n")).concat() + more_rows
}

fn binary(format: &str, bytes_of: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let vertices =
        CORNERS.map(|corner| [&corner.map(f32::to_bits).map(bytes_of).concat(), &[255, 188, 0][..]].concat());
    [header(format, FACE).as_bytes(), &vertices.concat(), &[4], &[0, 1, 2, 3].map(bytes_of).concat()].concat()
}

#[test]
fn each_encoding_gives_the_same_concave_face_in_linear_colour() {
    let text = text(FACE, "4 0 1 2 3\n");
    let binaries = [binary("binary_little_endian", u32::to_le_bytes), binary("binary_big_endian", u32::to_be_bytes)];
    for bytes in [text.replace('\n', "\r\n").into(), text.into()].into_iter().chain(binaries) {
        let drawn = Drawn::of(&[("a.PLY", &bytes)]).warned(&[]);
        assert_eq!(drawn.area(), Vec3::Z * 2.0);
        assert!(drawn.corners().all(|corner| corner.normal.abs_diff_eq(Vec3::Z, 1e-6)));
        let color = drawn.corner_at([0.0; 3]).color * drawn.materials[0].color;
        assert!(color.truncate().abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 0.005), "{color}");
    }
}

#[test]
fn a_file_without_faces_is_its_points_or_its_edges() {
    let edge = text("element edge 1\nproperty int vertex1\nproperty int vertex2\n", "0 2\n");
    let [points, line] = [text("", ""), edge].map(|text| Drawn::of(&[("a.ply", text.as_bytes())]).warned(&[]));
    assert_eq!((points.triangles.len(), points.materials[0].unlit), (32, true));
    assert!(line.bounds()[1][0] == 2.0 && (0.001..0.01).contains(&line.bounds()[1][1]), "{:?}", line.bounds());
}

#[test]
fn a_scans_texture_is_read_from_its_own_folder_alone() {
    let with_texture = |name: &str| {
        let header = format!("{FACE}property list uchar float texcoord\ncomment TextureFile {name}\n");
        let (text, image) = (text(&header, "3 0 1 3 6 0.25 0 1 0 1 1\n"), png(&[[1, 2, 3, 4]]));
        Drawn::of(&[("in/a.ply", text.as_bytes()), (&format!("in/{name}"), &image)])
    };
    let drawn = with_texture("t.png").warned(&[]);
    assert_eq!(drawn.texture(drawn.materials[0].maps.color).texels(), [1, 2, 3, 4]);
    assert_eq!(drawn.corner_at([0.0; 3]).uv, Vec2::new(0.25, 1.0));
    assert_eq!(with_texture("../t.png").warned(&["outside the model's folder"]).materials[0].maps.color, None);
}

#[test]
fn a_flawed_or_absent_row_costs_only_itself() {
    for (row, cause) in
        [("3 0 1 9", "uses vertex 9"), ("3 0 one 2", "face 1 does not hold"), ("", "ends at face 1 of 2")]
    {
        let text = text(&FACE.replace('1', "2"), &format!("3 0 1 3\n{row}\n"));
        assert_eq!(Drawn::of(&[("a.ply", text.as_bytes())]).warned(&[cause]).triangles.len(), 1);
    }
}

#[test]
fn a_header_that_is_broken_or_past_a_limit_is_refused() {
    let refusal = |text: &str| scene_of(&Importer::default(), &[("a.ply", text.as_bytes())]);
    assert_refused(refusal("<html>"), "not a valid PLY file");
    assert_refused(refusal(&header("morse", "")), "not a valid PLY file");
    assert_refused(refusal(&header("ascii", "").replace("vertex 4", "vertex 99000000")), "99000000 vertices or more");
}

#[test]
fn a_signed_byte_keeps_its_sign_in_a_position_and_loses_it_in_a_colour() {
    let header =
        header("binary_little_endian", FACE).replace("float", "char").replace("property uchar", "property char");
    let vertices = CORNERS.map(|[x, y, z]| [(x as u8).wrapping_sub(2), y as u8, z as u8, 255, 0, 0]).concat();
    let bytes = [header.as_bytes(), &vertices, &[4], &[0, 1, 2, 3].map(u32::to_le_bytes).concat()].concat();
    let drawn = Drawn::of(&[("a.ply", &bytes)]).warned(&[]);
    let color = drawn.corner_at([-2.0, 0.0, 0.0]).color * drawn.materials[0].color;
    assert_eq!((drawn.area(), color.truncate()), (Vec3::Z * 2.0, Vec3::X));
}
