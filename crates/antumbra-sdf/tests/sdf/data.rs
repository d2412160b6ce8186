//! Trees that are held as data.

use antumbra_sdf::{Blend, Compiler, Join, Node, Techniques};
use glam::Vec3;

use crate::probe::{agree, ask_by, compiler_with};
use crate::shortcuts::{check_by, with_points};
use crate::trees::{Dice, SHAPES, ball, one_of_each};

pub(crate) fn as_data(compiler: &mut Compiler) {
    compiler.most_lines = Some(0);
}

fn every_kind_and_random_trees(dice: &mut Dice) -> Vec<(Node, Vec<glam::Vec4>)> {
    let mut trees = one_of_each(dice);
    trees.extend((0..150).map(|index| dice.tree(1 + index % 8)));
    trees.into_iter().map(|tree| with_points(tree, 100, dice)).collect()
}

#[test]
fn as_data_every_tree_has_the_plain_field_and_its_materials() {
    let trees = every_kind_and_random_trees(&mut Dice::new(50));
    for ((tree, points), answers) in trees.iter().zip(ask_by(&mut compiler_with(Techniques::NONE, as_data), &trees)) {
        let mut other_paints = 0;
        for (p, answer) in points.iter().map(|it| it.truncate()).zip(answers) {
            assert!(agree(tree.distance(p), answer.distance), "{} and {answer:?} at {p}: {tree:?}", tree.distance(p));
            assert!(tree.locate(answer.shape, answer.copy).is_some());
            other_paints += usize::from(u32::from(tree.paint(p).material) != answer.material);
        }
        // Where two fields tie, either's material is right.
        assert!(other_paints <= 3, "{other_paints} points have other materials: {tree:?}");
    }
}

#[test]
fn as_data_no_shortcut_hides_a_surface() {
    let trees = every_kind_and_random_trees(&mut Dice::new(51));
    assert!(check_by(&mut compiler_with(Techniques::default(), |it| it.is_universal = true), &trees) > 1000);
}

#[test]
fn as_data_a_hit_names_its_shape_and_its_copy() {
    let lamp = ball(0.1).named("foot").union(ball(0.1).named("bulb").translated(Vec3::Y));
    let trees = [(lamp.row(5, Vec3::Z).ring(4, 10.0).named("lamps"), vec![glam::vec4(11.0, 1.1, 0.0, 1e-3)])];
    let hit = ask_by(&mut compiler_with(Techniques::default(), as_data), &trees)[0][0];
    assert_eq!(trees[0].0.locate(hit.shape, hit.copy).unwrap().to_string(), "lamps[1][3] / bulb");
}

#[test]
fn the_universal_text_is_the_same_for_every_tree_without_custom_code() {
    let (mut dice, mut compiler) = (Dice::new(52), compiler_with(Techniques::default(), |it| it.is_universal = true));
    let mut trees = one_of_each(&mut dice);
    trees.remove(SHAPES - 1);
    trees.push(dice.blob());
    compiler.prunes_on_gpu = true;
    let [one, all] = [&trees[..1], &trees].map(|trees| compiler.compile(trees));
    assert_eq!((one.wgsl(), one.pruner_wgsl()), (all.wgsl(), all.pruner_wgsl()));
}

#[test]
fn trees_are_code_while_they_fit_and_data_after_that() {
    let chain = |count| Node::join(Join::Union, Blend::Smooth(0.1), (0..count).map(|_| ball(1.0).translated(Vec3::X)));
    let program = compiler_with(Techniques::NONE, |it| it.most_lines = Some(100)).compile(&[chain(120), chain(3)]);
    assert_eq!(program.wgsl().matches("sdf_sphere(p").count(), 3 + 2, "three in code, one as data, and the function");
}
