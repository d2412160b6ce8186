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
        Ok("blob-tree") => targets::blob_tree(bytes),
        Ok("sdf") => targets::sdf(bytes),
        _ => panic!("FUZZ_TARGET must be scene, gltf, blob-tree or sdf"),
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
