//! The textures that a model's materials use: first measured, and then decoded.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use antumbra_data::{Assets, ColorSpace, Filter, Mipmaps, Sampler, Texture, TextureId, Wrap};
use gltf::json::buffer::View;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rayon::prelude::*;

use super::document::{Document, read_uri};
use super::lookup::item;
use super::maps::{Role, Use, maps_of, use_of};
use crate::error::Fallible;
use crate::images::{Encoded, with_channel};

const LEFT_OUT: &str = "drawn without that texture";

enum Stored {
    InView(Index<View>),
    Read(Vec<u8>),
}

/// Images that have been measured, and what each is used for.
pub(super) struct Images {
    stored: BTreeMap<u32, Stored>,
    uses: Vec<Use>,
}

/// Reads the images of the materials that are `used`, and counts them against the limits from their headers.
pub(super) fn survey(document: &Document, used: &BTreeSet<Option<usize>>) -> Fallible<Images> {
    let (source, mut wanted) = (document.source, BTreeSet::new());
    for &index in used.iter().flatten() {
        for (map, role, _) in maps_of(&document.materials[index]) {
            let found = use_of(document, map, role).map_err(|cause| format!("material {index}: {cause}"));
            wanted.extend(source.tolerate(found, LEFT_OUT)?.flatten());
        }
    }
    let mut images = Images { stored: BTreeMap::new(), uses: Vec::new() };
    for uses in Vec::from_iter(wanted).chunk_by(|a, b| a.image == b.image) {
        let image = uses[0].image;
        let measured = find(document, image).and_then(|stored| {
            let encoded = encoded(document, &stored)?;
            uses.iter().try_for_each(|_| encoded.measure(source.budget)).map(|()| stored)
        });
        if let Some(stored) = tolerate(document, image, measured)? {
            images.stored.insert(image, stored);
            images.uses.extend(uses);
        }
    }
    Ok(images)
}

impl Images {
    /// Those that cannot be decoded are left out.
    pub(super) fn load(self, document: &Document, assets: &mut Assets) -> Fallible<HashMap<Use, TextureId>> {
        let decode = |&used: &Use| tolerate(document, used.image, decode(document, &self.stored[&used.image], used));
        let textures = self.uses.par_iter().map(decode).collect::<Fallible<Vec<_>>>()?;
        let pairs = self.uses.iter().zip(textures);
        Ok(pairs.filter_map(|(&used, texture)| Some((used, assets.textures.add(texture?)))).collect())
    }
}

fn tolerate<T>(document: &Document, image: u32, read: Fallible<T>) -> Fallible<Option<T>> {
    let named = |cause: String| {
        let uri = document.root.images.get(image as usize).and_then(|image| image.uri.as_deref());
        let file = uri
            .filter(|uri| !uri.starts_with("data:"))
            .map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        let file = file.filter(|file: &Cow<str>| !cause.contains(&**file));
        format!("image {image}: {}{cause}", file.map(|file| format!("{file}: ")).unwrap_or_default())
    };
    document.source.tolerate(read.map_err(named), LEFT_OUT)
}

fn find(document: &Document, image: u32) -> Fallible<Stored> {
    let image = item(&document.root.images, Index::new(image), "image")?;
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => Ok(Stored::InView(view)),
        (None, Some(uri)) => read_uri(document.source, uri).map(Stored::Read),
        (None, None) => Err("it has neither a URI nor a buffer view".to_owned()),
    }
}

fn encoded<'a>(document: &'a Document, stored: &'a Stored) -> Fallible<Encoded<'a>> {
    let bytes = match stored {
        Stored::InView(view) => document.view(*view)?.0,
        Stored::Read(bytes) => bytes,
    };
    Ok(Encoded { bytes, name: "" })
}

fn decode(document: &Document, stored: &Stored, used: Use) -> Fallible<Texture> {
    let color_space = if used.role == Role::Color { ColorSpace::Srgb } else { ColorSpace::Linear };
    let mut texture = encoded(document, stored)?.decode(color_space, document.source.importer)?;
    if let Role::Glossiness(bits) = used.role {
        let roughness = |[.., gloss]: [u8; 4]| (255.5 - f32::from(gloss) * f32::from_bits(bits)) as u8;
        texture = with_channel(None, 1, texture, roughness);
    }
    if let Some(index) = used.sampler {
        let found = item(&document.root.samplers, Index::new(index as u32), "sampler");
        texture.sampler = document.source.tolerate(found, "its textures repeat")?.map(sampler_of).unwrap_or_default();
    }
    Ok(texture)
}

fn sampler_of(source: &json::texture::Sampler) -> Sampler {
    let mut sampler = Sampler::default();
    sampler.wrap = [source.wrap_s, source.wrap_t].map(|wrap| match wrap {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    sampler.magnify =
        if source.mag_filter == Some(Valid(MagFilter::Nearest)) { Filter::Nearest } else { Filter::Linear };
    (sampler.minify, sampler.mipmaps) = match source.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::Nearest, Mipmaps::Off),
        Some(Valid(MinFilter::Linear)) => (Filter::Linear, Mipmaps::Off),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::Nearest, Mipmaps::Nearest),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Filter::Linear, Mipmaps::Nearest),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Filter::Nearest, Mipmaps::Linear),
        _ => (Filter::Linear, Mipmaps::Linear),
    };
    sampler
}
