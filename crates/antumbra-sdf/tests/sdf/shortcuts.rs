//! Whatever a technique skips, the ball that it reports holds no surface.

use antumbra_sdf::{Blend, Bounds, Compiler, Join, Node, Noise, Relief, Shape, StepCache, Techniques};
use glam::{Affine3A, Vec3, Vec4};

use crate::probe::{Answer, agree, ask_at, ask_by, compiler_with};
use crate::trees::{Dice, ball, uphill};

const TOLERANCE: f32 = 1e-3;

fn only(switch: fn(&mut Techniques) -> &mut bool) -> Techniques {
    let mut techniques = Techniques::NONE;
    *switch(&mut techniques) = true;
    techniques
}

/// Looks for the other side of the surface: at random, and by walking downhill.
fn surface_within(tree: &Node, centre: Vec3, answer: f32, dice: &mut Dice) -> Option<Vec3> {
    let (side, radius) = (answer.signum(), (answer.abs() * 0.999 - 1e-4).max(0.0));
    (0..6).find_map(|attempt| {
        let mut p = centre + dice.direction() * radius * attempt as f32 / 5.0;
        (0..8).find_map(|step| {
            p = centre + (p - side * uphill(tree, p) * radius / (1.5 + step as f32) - centre).clamp_length_max(radius);
            (tree.distance(p) * side < -1e-4).then_some(p)
        })
    })
}

/// Holds the answers to all that a `Program` promises. Returns how many are not the plain field.
fn check(techniques: Techniques, trees: &[(Node, Vec<Vec4>)]) -> usize {
    check_by(&mut compiler_with(techniques, |_| {}), trees)
}

pub(crate) fn check_by(compiler: &mut Compiler, trees: &[(Node, Vec<Vec4>)]) -> usize {
    let (mut dice, mut shortcuts, techniques) = (Dice::new(0), 0, compiler.techniques);
    for ((tree, points), answers) in trees.iter().zip(ask_by(compiler, trees)) {
        for (point, Answer { distance, full_distance, .. }) in points.iter().zip(answers) {
            let (p, tolerance) = (point.truncate(), point.w);
            let field = tree.distance(p);
            let case = || format!("{distance} for {field} at {p}, within {tolerance}, with {techniques:?}: {tree:?}");
            assert_eq!(distance, full_distance, "the folds differ: {}", case());
            if agree(field, distance) {
                continue;
            }
            shortcuts += 1;
            assert!(field.abs().min(distance.abs()) > tolerance - 1e-4, "a hit has moved: {}", case());
            assert_eq!(surface_within(tree, p, distance, &mut dice), None, "a ball holds a surface: {}", case());
        }
    }
    shortcuts
}

pub(crate) fn with_points(tree: Node, count: usize, dice: &mut Dice) -> (Node, Vec<Vec4>) {
    let points = dice.points(&tree, count).iter().map(|p| p.extend(10f32.powf(dice.between(-3.5, -1.7)))).collect();
    (tree, points)
}

fn check_random_trees(techniques: Techniques, seeds: std::ops::Range<u64>, shaped: fn(&mut Dice, Node) -> Node) {
    let batch = |seed| {
        let mut dice = Dice::new(seed);
        let tree = |shapes| {
            let tree = dice.tree(shapes);
            with_points(shaped(&mut dice, tree), 250, &mut dice)
        };
        check(techniques, &[1, 2, 3, 4].map(tree))
    };
    let shortcuts: usize = seeds.map(batch).sum();
    assert!(shortcuts > 300, "only {shortcuts} answers took a shortcut");
}

#[test]
fn boxes_hide_no_surface() {
    check_random_trees(only(|it| &mut it.boxes), 0..4, |dice, tree| tree.union(dice.tree(2).translated(Vec3::X)));
}

#[test]
fn windows_hide_no_surface() {
    check_random_trees(only(|it| &mut it.windows), 10..14, |dice, tree| {
        let kind = dice.between(10.0, 13.0) as usize;
        dice.wrapped(tree, kind)
    });
}

#[test]
fn shells_hide_no_surface() {
    check_random_trees(only(|it| &mut it.shells), 20..24, |dice, tree| {
        let kind = dice.between(13.0, 19.0) as usize;
        dice.wrapped(tree, kind)
    });
}

#[test]
fn pruning_hides_no_surface_whether_a_blob_is_at_the_root_or_in_a_blend() {
    let mut dice = Dice::new(30);
    let blended = dice.blob().rounded(0.02).joined(Join::Union, Blend::Smooth(0.3), ball(0.8));
    let trees = [dice.blob(), dice.blob().subtract(Shape::Plane), blended].map(|it| with_points(it, 600, &mut dice));
    assert!(check(only(|it| &mut it.pruning), &trees) > 300);
}

#[test]
fn all_together_hide_no_surface() {
    check_random_trees(Techniques::default(), 40..44, |dice, tree| tree.union(dice.tree(2).translated(Vec3::Y)));
}

/// A test of its own, so that a second core shares the compiling.
#[test]
fn all_together_hide_no_surface_in_other_trees() {
    check_random_trees(Techniques::default(), 44..48, |dice, tree| tree.union(dice.tree(2).translated(Vec3::Y)));
}

#[test]
fn a_technique_that_is_off_leaves_no_code() {
    let rough = ball(1.0).with_relief(Relief::new(Noise::Hills, 0.1, 1.0));
    let beads = (0..200).map(|index| ball(1.0).translated(Vec3::X * index as f32));
    let trees = [rough.clone().union(rough.ring(3, 4.0).row(2, Vec3::Y)), Node::join(Join::Union, Blend::Hard, beads)];
    let code = |techniques| {
        let mut compiler = Compiler::default();
        compiler.techniques = techniques;
        compiler.compile(&trees).wgsl().to_owned()
    };
    for (techniques, word) in [
        (only(|it| &mut it.boxes), "sdf_box_gap"),
        (only(|it| &mut it.windows), "SdfWindow"),
        (only(|it| &mut it.shells), "sdf_shell"),
        (only(|it| &mut it.distance_only), "sdf_part_0_distance"),
        (only(|it| &mut it.pruning), "sdf_cells"),
    ] {
        let statements = |code: String| code.lines().any(|it| !it.trim().starts_with("//") && it.contains(word));
        assert!(statements(code(techniques)) && !statements(code(Techniques::NONE)), "{word}");
    }
}

#[test]
fn unasked_only_a_sparse_tree_of_many_shapes_gets_a_step_cache_and_none_beside_a_floor() {
    let (few, many, floor) = (ball(0.1).ring(6, 3.0), ball(0.1).ring(40, 3.0), Node::shape(Shape::Plane));
    let (dense, on_a_floor) = (ball(1.0).row(40, Vec3::X), many.clone().union(floor.clone()));
    let cases: [&[&Node]; 5] = [&[&many], &[&few], &[&dense], &[&many, &floor], &[&on_a_floor]];
    let cached = |step_cache| {
        let mut compiler = Compiler::default();
        compiler.techniques.step_cache = step_cache;
        cases.map(|trees| compiler.compile(trees.iter().copied()).parts().iter().any(|part| part.cache.is_some()))
    };
    assert_eq!(cached(StepCache::Auto), [true, false, false, false, false]);
    assert_eq!(cached(StepCache::Here), [true, true, false, true, true]);
}

/// With a bystander, so that `tree` is a member of a union and gets a box.
fn answers_beside_a_ball(tree: Node, points: &[Vec3]) -> Vec<f32> {
    let tree = tree.union(ball(0.1).translated(Vec3::splat(50.0)));
    check(Techniques::default(), &[(tree.clone(), points.iter().map(|p| p.extend(TOLERANCE)).collect())]);
    ask_at(Techniques::default(), &tree, points, TOLERANCE).iter().map(|it| it.distance).collect()
}

/// A ball that is costly enough to be boxed.
fn group(at: Vec3) -> Node {
    ball(1.0).union(ball(0.5)).translated(at)
}

#[test]
fn a_lens_does_not_turn_into_a_disc() {
    let lens = group(Vec3::X * 0.8).intersect(group(Vec3::X * -0.8));
    let answers = answers_beside_a_ball(lens, &[Vec3::ZERO, Vec3::X * 0.2, Vec3::Y * 0.6, Vec3::X * 0.8]);
    assert!(agree(answers[0], -0.2) && agree(answers[1], 0.0) && agree(answers[2], 0.0), "{answers:?}");
    assert!(answers[3] > 0.3, "{answers:?}");
}

#[test]
fn a_blend_keeps_its_bridge() {
    // The middle is 0.1 outside both boxes.
    let pair = group(Vec3::X * 1.1).joined(Join::Union, Blend::Smooth(0.8), group(Vec3::X * -1.1));
    assert!(agree(answers_beside_a_ball(pair, &[Vec3::ZERO])[0], 0.1 - 0.8 / 4.0));
}

#[test]
fn a_thin_part_is_within_its_box() {
    let whisker = group(Vec3::ZERO).union(Shape::Capsule { radius: 1e-4, length: 20.0 });
    assert!(matches!(whisker.bounds(), Bounds::Box { max, .. } if max.y > 10.0));
    assert!(answers_beside_a_ball(whisker, &[Vec3::Y * 9.99, Vec3::Y * -5.0]).iter().all(|&it| it < 0.0));
}

#[test]
fn a_reliefs_box_holds_its_crests() {
    let slab = Node::shape(Shape::Box { size: Vec3::new(4.0, 0.5, 4.0), round: 0.0 });
    // The ripples peak at (0.5, 0.5, 0.5), which is 0.25 above the slab.
    let rough = slab.with_relief(Relief::new(Noise::Ripples, 0.3, 1.0));
    assert!(matches!(rough.bounds(), Bounds::Box { max, .. } if agree(max.y, 0.55)));
    assert!(answers_beside_a_ball(rough, &[Vec3::splat(0.5)])[0] < 0.0);
}

#[test]
fn copies_that_overlap_are_all_seen() {
    // Each hoop reaches over twenty others, so the one that a point is on is far from the one whose centre is nearest.
    let hoop = Node::shape(Shape::Torus { radius: 2.0, tube: 0.01 });
    let points: Vec<_> = (0..41).map(|copy| Vec3::new(0.1 * (copy - 20) as f32 + 1.2, 0.0, 1.6)).collect();
    let row = hoop.clone().row(41, Vec3::X * 0.1);
    assert!(answers_beside_a_ball(row, &points).iter().all(|&it| agree(it, -0.01)));
    let turned = |copy| Affine3A::from_rotation_y(copy as f32 * std::f32::consts::TAU / 24.0);
    let points: Vec<_> = (0..24).map(|copy| turned(copy).transform_point3(Vec3::new(1.2, 0.0, -1.1))).collect();
    assert!(answers_beside_a_ball(hoop.ring(24, 0.5), &points).iter().all(|&it| agree(it, -0.01)));
}

#[test]
fn a_ring_seen_from_above_gives_long_steps_down_its_axis() {
    // There, no copy is nearer than another, and a point has no bearing.
    let answers =
        answers_beside_a_ball(ball(0.1).ring(64, 3.0), &[Vec3::Y * 0.05, Vec3::ZERO, Vec3::new(1e-6, 0.0, 0.0)]);
    assert!(answers.iter().all(|it| (2.8..2.901).contains(it)), "{answers:?}");
}

#[test]
fn a_hit_names_its_shape_and_its_copy() {
    let lamp = ball(0.1).named("foot").union(ball(0.1).named("bulb").translated(Vec3::Y));
    let tree =
        Node::shape(Shape::Plane).translated(Vec3::NEG_Y).union(lamp.row(5, Vec3::Z).ring(4, 10.0).named("lamps"));
    for techniques in [Techniques::NONE, Techniques::default()] {
        let hit = ask_at(techniques, &tree, &[Vec3::new(11.0, 1.1, 0.0)], TOLERANCE)[0];
        assert_eq!(tree.locate(hit.shape, hit.copy).unwrap().to_string(), "lamps[1][3] / bulb");
    }
}
