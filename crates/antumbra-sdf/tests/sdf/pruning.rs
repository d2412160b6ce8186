//! Grids of pruned lists, filled on the CPU and on the GPU.

use std::collections::HashMap;

use antumbra_sdf::{Blend, Compiler, Join, Node, Techniques};
use glam::Vec3;

use crate::data::as_data;
use crate::probe::{cells_of, compiler_with};
use crate::shortcuts::{check_by, with_points};
use crate::trees::{Dice, ball};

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

/// The list of each cell that has one and no brick, by the cells that lead to it.
fn lists_of(tree: &Node, is_on_gpu: bool, is_coarse: bool) -> HashMap<Vec<usize>, Vec<u32>> {
    let mut compiler = Compiler::default();
    (compiler.prunes_on_gpu, compiler.prunes_coarsely) = (is_on_gpu, is_coarse);
    let words = cells_of(&compiler.compile([tree]));
    let (mut lists, mut cells) = (HashMap::new(), (0..4096).map(|cell| (vec![cell], words[cell])).collect::<Vec<_>>());
    while let Some((path, word)) = cells.pop() {
        let rest = words.get(word as usize / 4..).unwrap_or_default();
        match word % 4 {
            0 => drop(lists.insert(path, rest[1..][..rest[0] as usize].to_vec())),
            2 => cells.extend((0..64).map(|cell| ([&path[..], &[cell]].concat(), rest[cell]))),
            _ => {}
        }
    }
    lists
}

#[test]
fn the_gpu_keeps_the_lists_that_the_cpu_does() {
    let [on_cpu, on_gpu] = [false, true].map(|is_on_gpu| lists_of(&Dice::new(55).blob(), is_on_gpu, true));
    // The CPU prunes twice as often on its way down, and rounding may tip a join that is on the edge of being dropped.
    let differing = on_gpu.iter().filter(|(cell, list)| on_cpu.get(*cell) != Some(list)).count();
    assert!(on_gpu.len() > 5000 && differing < on_gpu.len() / 200, "{differing} of {}", on_gpu.len());
    assert!(on_gpu.values().map(Vec::len).sum::<usize>() < 40 * on_gpu.len());
}

/// Each bead is so near the one before it that no join alone can be pruned.
fn necklace(count: u16, blend: Blend) -> impl Iterator<Item = Node> {
    let bead = move |index: u16| {
        let angle = 20.0 * f32::from(index) / f32::from(count);
        ball(2.0 * blend_size(count)).translated(Vec3::new(angle.cos(), angle / 10.0 - 1.0, angle.sin()))
    };
    (0..count).step_by(3).map(move |first| Node::join(Join::Union, blend, (first..first + 3).map(bead)))
}

fn blend_size(beads: u16) -> f32 {
    8.0 / f32::from(beads)
}

#[test]
fn a_chain_in_the_order_of_its_parts_has_short_lists_and_the_plain_field() {
    for blend in [Blend::Hard, Blend::Smooth(blend_size(600)), Blend::Chamfer(blend_size(600))] {
        let tree = Node::join(Join::Union, blend, necklace(600, blend));
        for is_on_gpu in [false, true] {
            let longest = lists_of(&tree, is_on_gpu, true).values().map(Vec::len).max().unwrap();
            assert!(longest < 60, "{longest} with {blend:?}");
        }
        check_by(&mut Compiler::default(), &[with_points(tree, 400, &mut Dice::new(57))]);
    }
}

#[test]
fn a_tree_of_thousands_of_parts_has_a_fourth_level_which_hides_no_surface() {
    let blend = Blend::Smooth(blend_size(6300));
    let trees = [with_points(Node::join(Join::Union, blend, necklace(6300, blend)), 300, &mut Dice::new(58))];
    for is_on_gpu in [false, true] {
        assert!(lists_of(&trees[0].0, is_on_gpu, false).keys().any(|path| path.len() == 4));
        assert!(check_by(&mut compiler_with(Techniques::default(), |it| it.prunes_on_gpu = is_on_gpu), &trees) > 50);
    }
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
