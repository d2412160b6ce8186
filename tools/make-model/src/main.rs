//! Writes the models that the reference scenes load: `cargo run -p make-model -- scenes/files`.

mod glb;
mod octopus;
mod windmill;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).ok_or("usage: make-model FOLDER")?);
    for (name, bytes) in [("windmill.glb", windmill::make()?), ("octopus.glb", octopus::make()?)] {
        antumbra_golden::write_atomically(&folder.join(name), &bytes)?;
    }
    Ok(())
}
