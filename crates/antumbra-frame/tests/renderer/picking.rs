use antumbra_data::Slot;
use antumbra_frame::{Picked, View};
use glam::DVec3;

use crate::set::{at, cube, plane, with_each_tracer};

#[test]
fn a_pick_finds_the_nearest_of_statics_movers_and_sdfs_even_if_the_frame_traced_nothing() {
    with_each_tracer(|mut set| {
        set.options.view = View::Albedo;
        set.frame.camera.eye.x = 1e7;
        set.add(3, plane(6.0), at(1e7, 0.0, 0.0));
        set.add(4, cube(1.0), at(1e7 - 2.0, 2.0, 0.0));
        let mover = set.instance(cube(2.0), at(1e7 - 2.0, 0.0, 0.0));
        set.write(5, mover, true);
        set.add_sdf_ball(1.0, at(1e7 + 2.0, 0.0, 0.0));
        let picture = set.draw();

        let points = [(0.0, 0.0, 2.0), (-2.0, 2.5, 0.1), (-2.0, 1.0, 0.9), (2.0, 1.0, 0.0), (0.0, 0.0, 3.5)];
        let picked = points.map(|(x, y, z)| {
            let pick = set.renderer.pick(picture.place_of(1e7 + x, y, z)).unwrap()?;
            assert!(pick.position.distance(DVec3::new(1e7 + x, y, z)) < 0.01, "{pick:?}");
            match pick.picked {
                Picked::Instance { slot: Slot(slot), .. } => Some(("slot", slot as usize)),
                Picked::Sdf { index, .. } => Some(("SDF", index)),
                _ => None,
            }
        });
        assert_eq!(picked, [Some(("slot", 3)), Some(("slot", 4)), Some(("slot", 5)), Some(("SDF", 0)), None]);
    });
}
