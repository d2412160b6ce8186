//! A branching coral as a scene file: one SDF of any number of blended parts.

use std::fmt::Write;

use glam::{EulerRot, Quat, Vec3};

/// A limb's turn about the one before it.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub(crate) fn make(parts: usize, is_living: bool) -> String {
    // The blend is as fine as the twigs are.
    let (mut tree, twig) = (String::new(), 0.11 * (parts as f32).powf(-0.36));
    grow(&mut tree, Limb { foot: Vec3::ZERO, turn: Quat::IDENTITY, length: 0.5, radius: 0.11, seed: 1 }, parts, twig);
    let (about, stir) = match is_living {
        true => (
            ", which all move, so that it is pruned anew in every frame",
            format!(", stir: (by: {:.4}, period: 3)", 0.8 * twig),
        ),
        false => ("", String::new()),
    };
    format!(
        r##"// A coral of {parts} blended parts{about}.
// `tools/make-model` writes this file.
(
    version: 1,
    golden_time: 1,
    camera: [(time: 0, eye: (0.6, 1.7, 4), target: (0, 0.95, 0), fov: 33), (time: 10, eye: (3.2, 1.9, 2.4), target: (0, 0.95, 0), fov: 33)],
    sky: (zenith: (0.1, 0.36, 0.52), horizon: (0.16, 0.44, 0.52), ground: (0.24, 0.28, 0.24)),
    materials: {{ "sand": (color: "#c8c0a0", roughness: 1), "stem": (color: "#e04858", roughness: 0.6), "tip": (color: "#ffd8a8") }},
    meshes: {{ "floor": Plane(size: (400, 400)) }},
    nodes: [
        (light: Sun(toward: (-0.4, 1, 0.5), lux: 2.6)),
        (mesh: "floor", material: "sand"),
        (sdf: "coral", material: "stem"{stir}),
    ],
    sdfs: {{ "coral":
{tree}    }},
)
"##
    )
}

#[derive(Clone, Copy)]
struct Limb {
    foot: Vec3,
    turn: Quat,
    length: f32,
    radius: f32,
    seed: u32,
}

/// Writes a limb, joined to the two branches that share the other parts. Pruning then drops a far branch as a whole.
fn grow(text: &mut String, Limb { foot, turn, length, radius, seed }: Limb, parts: usize, blend: f32) {
    let (head, (y, x, z)) = (foot + turn * Vec3::Y * length, turn.to_euler(EulerRot::YXZ));
    let (at, [x, y, z]) = (foot.midpoint(head), [x, y, z].map(f32::to_degrees));
    if parts > 1 {
        let _ = writeln!(text, "(smooth: {blend:.4}, union: [");
    }
    for (side, share) in (0..).zip([parts / 2, (parts - 1) / 2]).filter(|(_, share)| *share > 0) {
        let seed = (2 * seed + side).wrapping_mul(0x2c1b_3c6d) >> 2;
        let chance = (seed >> 14) as f32 / 65536.0;
        let lean = (0.35 + 0.4 * chance) * if side == 0 { 1.0 } else { -1.0 };
        let turn = turn * Quat::from_rotation_y(GOLDEN_ANGLE / 2.0) * Quat::from_rotation_z(lean);
        let branch = Limb { foot: head, turn, length: length * (0.84 - 0.12 * chance), radius: radius * 0.765, seed };
        grow(text, branch, share, blend);
    }
    let end = if parts == 1 { r#", material: "tip")"# } else { ")])" };
    let _ = writeln!(
        text,
        "(shape: Capsule(radius: {radius:.4}, length: {length:.3}), at: ({:.4}, {:.4}, {:.4}), rotate: ({x:.1}, {y:.1}, {z:.1}){end},",
        at.x, at.y, at.z
    );
}
