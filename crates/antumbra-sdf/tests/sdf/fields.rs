//! What a tree's field promises, and that the GPU's is the same.

use antumbra_sdf::{Blend, Bounds, Compiler, Join, Node, Noise, Relief, Shape, Techniques};
use glam::Vec3;

use crate::probe::{agree, ask};
use crate::trees::{Dice, ball, one_of_each, uphill};

/// Every kind of node with many sizes, and then random trees.
fn many_trees(dice: &mut Dice) -> Vec<Node> {
    let singles: Vec<_> = (0..4).flat_map(|_| one_of_each(dice)).collect();
    singles.into_iter().chain((0..400).map(|index| dice.tree(1 + index % 6))).collect()
}

#[test]
fn no_field_is_steeper_than_one() {
    let mut dice = Dice::new(1);
    for tree in many_trees(&mut dice) {
        for p in dice.points(&tree, 60) {
            for other in [p + 0.01 * uphill(&tree, p), p + dice.vector(-0.3, 0.3)] {
                let rise = (tree.distance(p) - tree.distance(other)).abs();
                assert!(rise <= p.distance(other) + 1e-5, "it changes by {rise} from {p} to {other}: {tree:?}");
            }
        }
    }
}

#[test]
fn a_box_holds_its_solid() {
    let (mut dice, mut inside) = (Dice::new(2), 0);
    for tree in many_trees(&mut dice) {
        let Bounds::Box { min, max } = tree.bounds() else { continue };
        let (low, high) = (min - 1e-4, max + 1e-4);
        for p in dice.points(&tree, 60) {
            inside += usize::from(tree.distance(p) < 0.0);
            assert!(tree.distance(p) > 0.0 || p.clamp(low, high) == p, "{p} is not from {min} to {max}: {tree:?}");
            // A solid that pokes out would cross a face, most likely near its surface.
            for (axis, face) in (0..3).flat_map(|axis| [(axis, low), (axis, high)]) {
                let mut on_face = p;
                on_face[axis] = face[axis];
                assert!(tree.distance(on_face) > 0.0, "{on_face} is solid, and on a face of {min} to {max}: {tree:?}");
            }
        }
    }
    assert!(inside > 5000, "only {inside} points were in a solid");
}

#[test]
fn the_gpu_agrees_with_the_cpu_on_every_kind_of_node() {
    let mut dice = Dice::new(3);
    let mut trees = one_of_each(&mut dice);
    trees.extend([dice.tree(5), dice.tree(5), dice.blob()]);
    // Where a formula might divide by 0.
    let awkward =
        [Vec3::ZERO, Vec3::X, Vec3::Y * 0.1, Vec3::NEG_Y * 2.0, Vec3::Z * 0.1, Vec3::NEG_Z, Vec3::NEG_X * 0.1];
    let with_points = |tree: Node| {
        let points = dice.points(&tree, 300).into_iter().chain(awkward).map(|p| p.extend(1e-3)).collect();
        (tree, points)
    };
    for batch in trees.into_iter().map(with_points).collect::<Vec<_>>().chunks(12) {
        for ((tree, points), answers) in batch.iter().zip(ask(Techniques::NONE, batch)) {
            let mut other_paints = 0;
            for (p, answer) in points.iter().map(|it| it.truncate()).zip(answers) {
                let (field, paint) = (tree.distance(p), tree.paint(p));
                assert!(agree(field, answer.distance), "{field} and {answer:?} at {p}: {tree:?}");
                let is_same = u32::from(paint.material) == answer.material
                    && (paint.blend - answer.blend).abs() < 2e-3
                    && (paint.blend < 2e-3 || u32::from(paint.other_material) == answer.other_material);
                other_paints += usize::from(!is_same);
            }
            // Where two fields tie, either's material is right.
            assert!(other_paints <= 3, "{other_paints} points have other materials: {tree:?}");
        }
    }
}

#[test]
fn materials_mix_across_a_blend_and_nowhere_else() {
    let [left, right] = [-1.0, 1.0].map(|x| ball(1.0).translated(Vec3::X * x));
    let pair = left.painted(3).joined(Join::Union, Blend::Smooth(0.4), right.painted(5));
    let seen = |x: f32| {
        let paint = pair.paint(Vec3::X * x);
        (paint.material, (paint.blend * 1000.0).round())
    };
    assert_eq!([-0.5, -0.1, 0.0, 0.1, 0.5].map(seen), [(3, 0.0), (3, 125.0), (3, 500.0), (5, 125.0), (5, 0.0)]);
    assert_eq!((pair.paint(Vec3::X * 0.1).other_material, pair.material_count()), (3, 6));
}

#[test]
fn a_materials_relief_roughens_that_material_alone() {
    let (relief, apart) = (Relief::new(Noise::Ripples, 0.1, 0.3), Vec3::X * 5.0);
    let pair = ball(1.0).painted(1).union(ball(1.0).translated(apart)).with_relief_on(1, relief);
    let p = Vec3::new(0.4, 0.5, 0.75);
    assert_eq!(pair.distance(p), ball(1.0).with_relief(relief).distance(p));
    assert!(!agree(pair.distance(p), p.length() - 1.0) && agree(pair.distance(p + apart), p.length() - 1.0));
}

#[test]
fn what_is_endless_has_no_box_until_it_is_cut() {
    let floor = Node::shape(Shape::Plane);
    assert_eq!(floor.clone().union(ball(1.0)).bounds(), Bounds::Unknown);
    assert_eq!(floor.clone().row(3, Vec3::X).bounds(), Bounds::Unknown);
    assert_eq!(floor.intersect(ball(1.0)).bounds(), Bounds::Box { min: Vec3::NEG_ONE, max: Vec3::ONE });
}

#[test]
fn a_long_blend_pads_its_box_by_less_than_one_blend() {
    let beads = (0..1000).map(|index| ball(1.0).translated(Vec3::X * index as f32));
    let Bounds::Box { max, .. } = Node::join(Join::Union, Blend::Smooth(0.5), beads).bounds() else { panic!() };
    assert!(max.y > 1.125 && max.y <= 1.5, "{max}");
}

#[test]
fn a_fillet_has_its_radius_and_leaves_flush_faces_flat() {
    let bracket = crate::meshes::bracket(Blend::Fillet(0.004));
    // The arc's centre is 4 mm from both inner faces.
    for angle in [0.1f32, 0.6, 0.785, 1.4] {
        assert!(
            bracket.distance(Vec3::new(0.009, 0.009, 0.0) - 0.004 * glam::Vec2::from_angle(angle).extend(0.0)).abs()
                < 1e-7
        );
    }
    let flush = [Vec3::new(0.002, 0.002, 0.02), Vec3::new(0.002, 0.0, 0.0), Vec3::new(0.0, 0.002, 0.0)];
    assert!(flush.iter().all(|&p| bracket.distance(p).abs() < 1e-7));
    assert!(flush.iter().all(|&p| crate::meshes::bracket(Blend::Smooth(0.004)).distance(p) < -0.0009));
    let beads = (0..1000).map(|index| ball(1.0).translated(Vec3::X * index as f32));
    Node::join(Join::Union, Blend::Fillet(0.1), beads).validate().unwrap();
}

#[test]
fn parts_move_each_by_its_own_offset_whatever_space_they_are_in() {
    let pair = ball(0.5).union(ball(0.5).translated(Vec3::X * 2.0)).scaled(Vec3::splat(2.0));
    let moved = ball(1.0).translated(Vec3::Z * 9.0).union(pair).with_parts_moved(|part| Vec3::Y * part as f32);
    assert!([Vec3::Z * 9.0, Vec3::Y, Vec3::new(4.0, 2.0, 0.0)].iter().all(|&p| agree(moved.distance(p), -1.0)));
}

#[test]
fn code_depends_on_structure_alone() {
    let program = |size: f32| {
        let rough = ball(size).with_relief(Relief::new(Noise::Hills, size / 9.0, size).with_layers(size as u32));
        let tree = rough.joined(Join::Union, Blend::Smooth(size - 1.0), ball(1.0).painted(size as u16));
        Compiler::default().compile([&tree.twisted(size).scaled(Vec3::splat(size)).ring(size as u32, size)])
    };
    assert_eq!(program(1.0).wgsl(), program(3.0).wgsl());
    assert_ne!(program(1.0).numbers(), program(3.0).numbers());
}

#[test]
fn a_fault_is_reported_with_the_nearest_name() {
    let deep = (0..100_000).fold(ball(1.0), |tree, _| tree.rounded(0.0).union(ball(1.0)));
    for (tree, reason) in [
        (ball(-1.0), "sizes must be finite and not negative"),
        (ball(f32::NAN), "sizes must be finite and not negative"),
        (ball(1.0).scaled(Vec3::X), "must not scale by 0"),
        (ball(1.0).joined(Join::Union, Blend::Smooth(-1.0), ball(1.0)), "a blend must be finite"),
        (ball(1.0).row(0, Vec3::X), "at least one copy"),
        (ball(1.0).ring(5000, 1.0).row(5000, Vec3::X), "over 16,777,216 shapes"),
        (ball(1.0).with_relief(Relief::new(Noise::Hills, 1.0, 0.0)), "a width above 0"),
        (Node::shape(Shape::Plane).twisted(1.0), "only what has bounds"),
        (deep, "over 512 levels deep"),
        ((0..101).fold(ball(1.0), |tree, _| tree.row(1, Vec3::X)), "its copies nest over 100 deep"),
    ] {
        let message = ball(1.0).union(tree.named("inner")).named("outer").validate().unwrap_err().to_string();
        assert!(message.starts_with("in \"inner\": ") && message.contains(reason), "{message}");
    }
}
