//! Feeds bytes to the target that `FUZZ_TARGET` names. `tools/fuzz/run` builds it with libFuzzer. Built as usual, it replays
//! the files that it is given.
#![cfg_attr(fuzzing, no_main)]

#[cfg(any(fuzzing, test))]
mod mutate;
mod targets;

fn feed(bytes: &[u8]) {
    match std::env::var("FUZZ_TARGET").as_deref() {
        Ok("scene") => targets::scene(bytes),
        Ok("gltf") => targets::gltf(bytes),
        Ok("draco") => targets::draco(bytes),
        Ok("ktx2") => targets::ktx2(bytes),
        Ok("obj") => targets::obj(bytes),
        Ok("mtl") => targets::mtl(bytes),
        Ok("stl") => targets::stl(bytes),
        Ok("ply") => targets::ply(bytes),
        Ok("fbx") => targets::fbx(bytes),
        Ok("blob-tree") => targets::blob_tree(bytes),
        Ok("sdf") => targets::sdf(bytes),
        _ => panic!("FUZZ_TARGET must be scene, gltf, draco, ktx2, obj, mtl, stl, ply, fbx, blob-tree or sdf"),
    };
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(3) {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, most);
    }
    let mutated = mutate::mutated(&bytes[..size], &mut fastrand::Rng::with_seed(seed.into()));
    let size = mutated.len().min(most);
    bytes[..size].copy_from_slice(&mutated[..size]);
    size
});

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|bytes| feed(&bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Some variants must open and some must not, or the test says nothing.
    fn survives(target: fn(&[u8]) -> bool, seed: &str, variants: u64) {
        let seed = targets::fixture(seed.as_ref()).unwrap();
        assert!(target(&seed));
        let opens = |&number: &u64| {
            println!("variant {number}");
            let mut rng = fastrand::Rng::with_seed(number);
            target(&mutate::mutated(&mutate::mutated(&seed, &mut rng), &mut rng))
        };
        let opened = (0..variants).filter(opens).count() as u64;
        assert!((variants / 20..variants * 19 / 20).contains(&opened), "{opened} of {variants}");
    }

    #[test]
    fn a_damaged_scene_file_is_refused_or_makes_a_frame() {
        survives(targets::scene, "scene.ron", 1000);
    }

    #[test]
    fn a_damaged_model_is_refused_or_makes_a_frame() {
        survives(targets::gltf, "model.gltf", 2000);
        survives(targets::gltf, "pointers.gltf", 1000);
    }

    /// A text's reader drops a flawed row and goes on, so these variants are damaged byte by byte as well.
    #[test]
    fn a_damaged_file_of_any_other_format_is_refused_or_makes_a_frame() {
        type Target = fn(&[u8]) -> bool;
        let all: [(Target, &str); 7] = [
            (targets::draco, "mesh.drc"),
            (targets::ktx2, "image.ktx2"),
            (targets::obj, "model.obj"),
            (targets::mtl, "model.mtl"),
            (targets::stl, "model.stl"),
            (targets::ply, "model.ply"),
            (targets::fbx, "model.fbx"),
        ];
        for (target, name) in all {
            let seed = targets::fixture(name.as_ref()).unwrap();
            assert!(target(&seed), "{name}");
            let opens = |&number: &u64| {
                println!("{name}, variant {number}");
                let mut rng = fastrand::Rng::with_seed(number);
                let mut bytes = mutate::mutated(&seed, &mut rng);
                let place = rng.usize(..bytes.len());
                bytes[place] = rng.u8(..);
                target(&bytes)
            };
            assert!((1..1000).contains(&(0..1000).filter(opens).count()), "{name}");
        }
    }

    #[test]
    fn a_damaged_blob_tree_is_refused_or_makes_a_frame() {
        survives(targets::blob_tree, "blob-tree.json", 1000);
    }

    #[test]
    fn any_valid_tree_compiles_to_valid_wgsl() {
        survives(targets::sdf, "scene.ron", 100);
    }
}
