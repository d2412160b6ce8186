use std::fmt::Write;

use super::library::{is_in_a_word, needed_by};
use super::numbers::literal;
use super::{Body, Module, Numbers};
use crate::{Node, Techniques};

/// A prefix that would not make WGSL names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a prefix is a lower-case letter, and then lower-case letters, digits and underscores; {0:?} is not")]
pub struct InvalidPrefix(String);

const NORMAL: &str = "\
// The unit normal near `p`, from four samples about `radius` away.
fn sdf_normal(p: vec3f, radius: f32) -> vec3f {
    var sum = vec3f(0.0, 1e-18, 0.0);
    for (var index = 0u; index < 4u; index++) {
        let corner = vec3f((vec3u(9u, 12u, 10u) >> vec3u(index)) & vec3u(1u)) * 2.0 - 1.0;
        sum += corner * sdf_distance(p + corner * radius) / radius;
    }
    return normalize(sum);
}
";

impl Node {
    /// WGSL for this [valid](Self::validate) tree that can be pasted into any shader: its numbers are baked in, it has no
    /// bindings, and every name that it declares, but for a custom shape's helpers, starts with `prefix`.
    ///
    /// With the prefix `sdf`, these are its entry points:
    ///
    /// ```wgsl
    /// fn sdf_distance(p: vec3f) -> f32
    /// fn sdf_clearance(p: vec3f, tolerance: f32) -> f32   // for a march, and faster
    /// fn sdf_surface(p: vec3f) -> SdfSurface              // the distance, and `paint.material`
    /// fn sdf_normal(p: vec3f, radius: f32) -> vec3f
    /// ```
    ///
    /// # Errors
    ///
    /// If a WGSL name cannot start with the prefix.
    pub fn to_wgsl(&self, prefix: &str) -> Result<String, InvalidPrefix> {
        let is_allowed = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '_';
        if !prefix.starts_with(|it: char| it.is_ascii_lowercase()) || !prefix.chars().all(is_allowed) {
            return Err(InvalidPrefix(prefix.to_owned()));
        }
        let (tree, mut module) = (self.numbered(), Module::new(Techniques::default(), false));
        let mut body = Body::new(&mut module, Numbers::baked());
        let ([distance, surface], [clearance, _]) =
            (body.function(&tree, None), body.function(&tree, Some("tolerance")));
        let rows: Vec<_> = body.numbers.rows.iter().map(|row| format!("    {},\n", literal(row.as_ref()))).collect();
        let mut code = module.text;
        if !rows.is_empty() {
            let _ = write!(code, "const sdf_numbers = array<vec4f, {}>(\n{});\n\n", rows.len(), rows.concat());
        }
        let _ = write!(
            code,
            "// The field: negative inside, and in size no more than the distance to the surface.\n\
             fn sdf_distance(p0: vec3f) -> f32 {{\n{distance}}}\n\n\
             // How far a march may step, if it stops once this is below `tolerance`, which is above 0. Far parts are skipped.\n\
             fn sdf_clearance(p0: vec3f, tolerance: f32) -> f32 {{\n{clearance}}}\n\n\
             // The field, and which materials, shape and copy are nearest.\n\
             fn sdf_surface(p0: vec3f) -> SdfSurface {{\n{surface}}}\n\n{NORMAL}"
        );
        Ok(renamed(&(needed_by(&code) + &code), prefix.trim_end_matches('_')))
    }
}

fn renamed(code: &str, prefix: &str) -> String {
    let capitalised = |word: &str| {
        word.chars().take(1).map(|it| it.to_ascii_uppercase()).chain(word.chars().skip(1)).collect::<String>()
    };
    let styles = [
        ("sdf_", format!("{prefix}_")),
        ("SDF_", format!("{}_", prefix.to_uppercase())),
        ("Sdf", prefix.split('_').map(capitalised).collect()),
    ];
    let rename = |word: &str| styles.iter().find_map(|(old, new)| Some(format!("{new}{}", word.strip_prefix(old)?)));
    code.split_inclusive(|it| !is_in_a_word(it)).map(|word| rename(word).unwrap_or_else(|| word.to_owned())).collect()
}
