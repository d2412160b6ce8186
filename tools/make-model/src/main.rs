//! Writes the files that the reference scenes load: `cargo run -p make-model -- scenes/files`.
//!
//! With a number after the folder, it writes a still coral of so many parts instead, as `coral-N.ron`.

mod coral;
mod glb;
mod octopus;
mod windmill;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).ok_or("usage: make-model FOLDER [PARTS]")?);
    let files = match std::env::args().nth(2).map(|parts| parts.parse::<std::num::NonZeroUsize>()).transpose()? {
        Some(parts) => vec![(format!("coral-{parts}.ron"), coral::make(parts.get(), false).into_bytes())],
        None => vec![
            ("windmill.glb".to_owned(), windmill::make()?),
            ("octopus.glb".to_owned(), octopus::make()?),
            ("coral.ron".to_owned(), coral::make(511, true).into_bytes()),
        ],
    };
    files.iter().try_for_each(|(name, bytes)| Ok(antumbra_golden::write_atomically(&folder.join(name), bytes)?))
}
