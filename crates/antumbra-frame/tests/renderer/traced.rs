//! Traced visibility against the rasterizer's.

use std::num::NonZeroU32;

use antumbra_data::{Alpha, Camera, ColorSpace, Map, Pose, Texture, shapes};
use antumbra_frame::{Samples, Tracer, View, Visibility};
use glam::{DVec3, Mat3, Vec3};

use crate::set::{Set, at, cube, plane, with_each_tracer_and};

/// Solids, a mirrored one, a sheet seen from behind, a masked one, an SDF, and five movers.
fn furnish(set: &mut Set) {
    set.frame.camera = Camera::look_at(DVec3::new(0.3, 9.0, 4.1), DVec3::ZERO, 45.0);
    set.add(0, plane(40.0), at(0.0, -1.0, 0.0));
    set.add(1, shapes::torus(1.0, 0.3, 16).unwrap(), at(-2.0, 0.0, -2.0));
    set.add(2, cube(1.0), Pose::new(Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 2.0)), DVec3::new(2.0, 0.0, -2.0)));
    set.add(3, plane(3.0), Pose::new(Mat3::from_rotation_x(3.0), DVec3::new(2.0, 2.0, -1.0)));
    set.add_sdf_ball(0.7, at(2.0, 0.0, 1.0));
    for slot in 5..10 {
        let mover = set.instance(cube(0.6), at(f64::from(slot) - 7.0, 0.0, 2.5));
        set.write(slot, mover, true);
    }
    let texels =
        (0..64).flat_map(|index| [255, 255, 255, if (index + index / 8) % 2 == 0 { 255 } else { 0 }]).collect();
    let holes = set.frame.assets.textures.add(Texture::new([8, 8], texels, ColorSpace::Srgb).unwrap());
    set.paint(|material| (material.alpha, material.maps.color) = (Alpha::Cutout(0.5), Some(Map::new(holes))));
    set.add(4, plane(2.0), at(-1.0, 1.0, 0.0));
}

#[test]
fn rays_find_what_the_rasterizer_does_even_among_movers_that_no_tlas_holds() {
    with_each_tracer_and(
        |settings| settings.dynamic_capacity = 2,
        |mut set| {
            furnish(&mut set);
            let writes = set.frame.writes.clone();
            set.options.view = View::Instance;
            for (samples, is_parallel) in [(Samples::One, false), (Samples::Four, false), (Samples::Four, true)] {
                if is_parallel {
                    set.look_down_on(8.3);
                }
                let [rasterized, traced] = [Visibility::Raster, Visibility::Traced].map(|visibility| {
                    (set.options.samples, set.options.visibility, set.frame.writes) =
                        (samples, visibility, writes.clone());
                    let picture = set.draw();
                    assert_eq!(set.stats.is_traced, visibility == Visibility::Traced);
                    picture
                });
                assert_eq!(set.stats.moving_instances_left_out, 3);
                // The rasterizer snaps corners to a 256th of a pixel.
                assert!(traced.differences(&rasterized) <= 12, "{samples:?}: {}", traced.differences(&rasterized));
            }
        },
    );
}

#[test]
fn a_picture_that_is_drawn_in_bands_is_the_same_picture() {
    let [whole, banded] = [None, NonZeroU32::new(96 * 4 * 20)].map(|limit| {
        let mut set = Set::new(Tracer::Compute, |settings| settings.dispatch_limit = limit);
        furnish(&mut set);
        set.paint(|material| (material.alpha, material.color.w) = (Alpha::Blend, 0.5));
        set.add(10, plane(3.0), at(0.0, 2.0, 1.0));
        (set.options.view, set.options.samples, set.options.visibility) =
            (View::Lit, Samples::Four, Visibility::Traced);
        let picture = set.draw();
        set.renderer.check_finished().unwrap();
        picture
    });
    assert_eq!(banded.differences(&whole), 0);
}
