//! Trees that are held as data, and pruned on the CPU or the GPU.

use antumbra_sdf::{Blend, Compiler, Join, Node, Techniques};
use glam::Vec3;

use crate::probe::{agree, ask_by, cells_of, compiler_with};
use crate::shortcuts::{check_by, with_points};
use crate::trees::{Dice, SHAPES, ball, one_of_each};

fn as_data(compiler: &mut Compiler) {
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

/// At the root, under a blend, short, with operands that are more than a shape, and within another.
fn blobs(dice: &mut Dice) -> Vec<(Node, Vec<glam::Vec4>)> {
    let blended = dice.blob().rounded(0.02).joined(Join::Union, Blend::Smooth(0.3), ball(0.8));
    let mut mixed = |count| {
        let parts = (0..count).map(|_| ball(0.4).rounded(0.1).row(2, Vec3::X).scaled(Vec3::splat(0.3)));
        Node::join(Join::Union, Blend::Smooth(0.1), parts.map(|it| it.translated(dice.vector(-1.0, 1.0))))
    };
    let (short, outer) = (mixed(14), mixed(13));
    [dice.blob(), blended, short, outer.union(dice.blob().onion(0.05))].map(|it| with_points(it, 500, dice)).into()
}

#[test]
fn pruning_on_the_gpu_hides_no_surface_even_when_its_room_runs_out() {
    let trees = blobs(&mut Dice::new(53));
    for (grid_words, prunes_coarsely) in [(None, true), (Some(1 << 20), false), (Some(0), false)] {
        let mut compiler = compiler_with(Techniques::default(), as_data);
        (compiler.prunes_on_gpu, compiler.grid_words, compiler.prunes_coarsely) = (true, grid_words, prunes_coarsely);
        assert!(check_by(&mut compiler, &trees[if prunes_coarsely { 0..4 } else { 2..3 }]) > 50);
    }
}

#[test]
fn pruning_short_chains_on_the_cpu_hides_no_surface() {
    assert!(check_by(&mut compiler_with(Techniques::default(), as_data), &blobs(&mut Dice::new(54))[2..]) > 100);
}

#[test]
fn the_gpu_keeps_the_lists_that_the_cpu_does() {
    let tree = Dice::new(55).blob();
    let [on_cpu, on_gpu] = [false, true].map(|is_on_gpu| {
        let mut compiler = Compiler::default();
        (compiler.prunes_on_gpu, compiler.prunes_coarsely) = (is_on_gpu, true);
        let words = cells_of(&compiler.compile([&tree]));
        let list = |cell: &[u32]| words[cell[1] as usize + 1..][..words[cell[1] as usize] as usize].to_vec();
        words[..2 << 18].chunks(2).map(|cell| (f32::from_bits(cell[0]), list(cell))).collect::<Vec<_>>()
    });
    let near: Vec<_> = on_cpu.iter().zip(&on_gpu).filter(|(cell, _)| cell.0.abs() < 0.03).collect();
    assert!(near.len() > 5000 && near.iter().all(|(cpu, gpu)| agree(cpu.0, gpu.0)));
    // Rounding may tip a join that is on the edge of being dropped.
    assert!(near.iter().filter(|(cpu, gpu)| cpu.1 != gpu.1).count() < near.len() / 200);
    assert!(near.iter().map(|(_, gpu)| gpu.1.len()).sum::<usize>() < 40 * near.len());
}

#[test]
fn only_an_edited_tree_is_pruned_again() {
    let (mut dice, mut compiler) = (Dice::new(56), compiler_with(Techniques::default(), |it| it.prunes_on_gpu = true));
    let trees = [dice.blob(), dice.blob()];
    let before = compiler.compile(&trees);
    let after = compiler.compile([&trees[0], &trees[1].with_parts_moved(|part| Vec3::X * part as f32 * 1e-4)]);
    assert_eq!([0, 1].map(|tree| before.prunings()[tree] == after.prunings()[tree]), [true, false]);
    assert_eq!(before.wgsl(), after.wgsl());
}
