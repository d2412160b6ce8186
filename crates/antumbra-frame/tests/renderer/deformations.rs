use antumbra_data::{Deformation, Displacement, Influence, Mesh, shapes};
use antumbra_frame::RenderError;
use glam::{Affine3A, Vec3};

use crate::set::{DARK, LIT, at, plane, with_each_tracer};

/// A joint carries its upper half, and a target moves all of it along Z.
fn rigged_ball() -> Mesh {
    let ball = shapes::sphere(0.5, 16).unwrap();
    let influences = ball.vertices().iter().map(|it| Influence { joint: (it.position.y > 0.0).into(), weight: 1.0 });
    let mut displacement = Displacement::default();
    displacement.position = Vec3::Z;
    let (influences, displacements) = (influences.collect(), vec![displacement; ball.vertices().len()]);
    ball.with_skin(influences).unwrap().with_target(&displacements).unwrap()
}

fn shape(rise: f32, weight: f32) -> Deformation {
    let mut shape = Deformation::default();
    (shape.joints, shape.weights) =
        (vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::Y * rise)], vec![weight]);
    shape
}

#[test]
fn a_deformed_mesh_is_drawn_and_casts_as_one_that_was_made_in_that_shape() {
    with_each_tracer(|mut set| {
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        // Out of sight at rest, so that its box must follow too.
        let (rest, place) = (rigged_ball(), at(2.0, 2.0, -20.0));
        let rigged = set.instance(rest.clone(), place);
        for (rise, z, moving) in [(2.0, 1.0, true), (1.0, -2.0, true), (2.5, 0.0, false), (0.5, 2.0, false)] {
            let made = set.instance(rest.deformed(&shape(rise, 20.0 + z)).unwrap(), place);
            set.write(1, made, moving);
            let expected = set.draw();
            set.write(1, rigged, moving);
            set.frame.deformations.push((rigged.mesh, shape(rise, 20.0 + z)));
            let picture = set.draw();
            assert_eq!(picture.differences(&expected), 0);
            assert_eq!([0.0, 1.0].map(|past| picture.grey_at((-rise - past).into(), 0.0, z.into())), [DARK, LIT]);
        }
    });
}

#[test]
fn a_shape_lasts_until_the_next_reaches_rays_that_start_later_and_leaves_an_alias_alone() {
    with_each_tracer(|mut set| {
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        let mut ball = set.add(1, rigged_ball(), at(2.0, 2.0, 0.0));
        set.frame.deformations.push((ball.mesh, shape(0.0, 2.0)));
        (ball.mesh, ball.pose) = (set.frame.assets.meshes.alias(ball.mesh).unwrap(), at(2.0, 2.0, -2.0));
        set.write(2, ball, false);
        set.options.shadows = false;
        set.draw();
        set.options.shadows = true;
        let picture = set.draw();
        assert_eq!([-2.0, 0.0, 2.0].map(|z| picture.grey_at(0.0, 0.0, z)), [DARK, LIT, DARK]);

        set.frame.deformations.push((ball.mesh, shape(f32::NAN, 0.0)));
        assert!(matches!(set.renderer.skip(&set.frame, &set.options), Err(RenderError::Unsound(_))));
    });
}
