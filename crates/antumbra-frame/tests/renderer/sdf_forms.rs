//! Trees as code, as data, and edited live.

use antumbra_data::Sdf;
use antumbra_frame::{SdfForm, Tracer, View};
use antumbra_sdf::{Blend, Join, Node, Noise, Relief, Shape};
use glam::Vec3;

use crate::set::{DARK, LIT, Set, at};

fn set_of(form: SdfForm, prunes_on_gpu: bool, tree: Node) -> Set {
    let mut set = Set::new(Tracer::Compute, |settings| {
        (settings.sdf_form, settings.prunes_sdfs_on_gpu) = (form, Some(prunes_on_gpu))
    });
    set.add_sdf(tree, at(0.0, 0.0, 0.0));
    set
}

fn edit(set: &mut Set, tree: Node) {
    let sdf = Sdf::new(tree, vec![set.material]).unwrap();
    set.frame.assets.sdfs.replace(set.frame.sdfs[0].0, sdf).unwrap();
}

fn ball(radius: f32) -> Node {
    Shape::Sphere { radius }.into()
}

fn cloud(count: u16) -> Node {
    let place = |index: u16| 2.5 * (Vec3::new(1.3, 2.9, 0.7) * f32::from(index)).map(f32::sin);
    Node::join(Join::Union, Blend::Smooth(0.2), (0..count).map(|index| ball(0.35).translated(place(index))))
}

fn sculpture() -> Node {
    let post = Node::shape(Shape::Box { size: Vec3::new(0.6, 2.0, 0.6), round: 0.05 }).twisted(1.0).ring(5, 3.0);
    post.union(ball(1.5).with_relief(Relief::new(Noise::Hills, 0.2, 0.6).with_layers(2)))
}

#[test]
fn code_and_data_draw_one_surface() {
    let tree = sculpture().union(cloud(13).rounded(0.01));
    let [mut code, mut data] = [SdfForm::Code, SdfForm::Data].map(|form| set_of(form, false, tree.clone()));
    for view in [View::Shadow, View::Depth] {
        (code.options.view, data.options.view) = (view, view);
        let picture = code.draw();
        assert!(view != View::Shadow || picture.count(LIT).min(picture.count(DARK)) > 300);
        assert_eq!(picture.differences(&data.draw()), 0, "{view:?}");
    }
}

#[test]
fn a_tree_that_is_pruned_on_the_gpu_follows_its_edits() {
    let [mut on_cpu, mut on_gpu] = [false, true].map(|on_gpu| set_of(SdfForm::Data, on_gpu, cloud(60)));
    let first = on_gpu.draw();
    assert_eq!(first.differences(&on_cpu.draw()), 0);
    let stirred = cloud(60).with_parts_moved(|part| Vec3::X * (part as f32).sin());
    [&mut on_cpu, &mut on_gpu].into_iter().for_each(|set| edit(set, stirred.clone()));
    // A frame that is not drawn must prune too.
    on_gpu.renderer.skip(&on_gpu.frame, &on_gpu.options).unwrap();
    let second = on_gpu.draw();
    assert!(second.differences(&first) > 300 && second.differences(&on_cpu.draw()) == 0);
    assert!(on_gpu.stats.compiled_pipelines == 0 && on_gpu.stats.uploaded_bytes < 2000);
}

#[test]
fn a_live_edit_shows_at_once_as_data_and_then_as_code() {
    let settle = |set: &mut Set| {
        let mut picture = set.draw();
        while set.stats.is_compiling || set.stats.is_sdf_provisional {
            picture = set.draw();
            assert_eq!(set.stats.compiled_pipelines, 0);
        }
        picture
    };
    let mut set = set_of(SdfForm::Live, false, ball(1.0));
    let before = settle(&mut set);
    let edited = ball(2.0).subtract(Shape::Torus { radius: 2.0, tube: 1.0 });
    edit(&mut set, edited.clone());
    let at_once = set.draw();
    assert!(set.stats.is_sdf_provisional && set.stats.compiled_pipelines == 0);
    assert!(at_once.differences(&before) > 100);
    assert_eq!(at_once.differences(&settle(&mut set)), 0);
    assert_eq!(at_once.differences(&set_of(SdfForm::Code, false, edited).draw()), 0);

    // The viewer opens a saved file in such a sibling.
    let mut settings = antumbra_frame::Settings::default();
    (settings.sdf_form, settings.tracer, settings.precompile) = (SdfForm::Live, Some(Tracer::Compute), false);
    settings.prunes_sdfs_on_gpu = Some(false);
    set.renderer = set.renderer.sibling(settings).unwrap();
    edit(&mut set, sculpture());
    assert!(set.draw().count(LIT) > 300 && set.stats.compiled_pipelines == 0);
}
