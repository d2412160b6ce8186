// How much of a surface there is at a point. The camera and the light both ask a cut-out's finest mipmap, so they agree.
#import antumbra::constants::{BLENDED, COLOR_MAP, LIT_VIEW, TRANSMISSION_MAP}
#import antumbra::frame::frame
#import antumbra::material::{finest, has_map, map_of, materials}
#ifdef TEXTURES
#import antumbra::material::{filtered, footprint_in}
#endif

struct Cover {
    // 0 or 1, unless it is blended.
    alpha: f32,
    transmits: bool,
}

// Half of an 8-bit step.
const UNSEEN: f32 = 0.002;

fn cover_at(index: u32, uvs: vec4f, vertex_alpha: f32) -> Cover {
    let material = materials[index];
    let alpha = material.color.a * vertex_alpha * finest(material, COLOR_MAP, uvs).a;
#ifdef SEE_THROUGH
    let transmits = material.transmission * finest(material, TRANSMISSION_MAP, uvs).r > UNSEEN;
    return Cover(select(f32(alpha >= material.cutoff), saturate(alpha), material.cutoff == BLENDED), transmits);
#else
    return Cover(f32(alpha >= material.cutoff), false);
#endif
}

fn casts_shadow(cover: Cover) -> bool {
    return cover.alpha >= 0.5 && !cover.transmits;
}

// Whether the camera's surfaces include it. `uvs` has their derivatives across a pixel too. The lit view takes only what
// hides all behind it, and lays the rest over that. The other views cannot blend.
fn is_visible(index: u32, uvs: mat3x4f, vertex_alpha: f32) -> bool {
    var cover = cover_at(index, uvs[0], vertex_alpha);
#ifdef SEE_THROUGH
#ifdef TEXTURES
    // A blended surface's alpha is filtered as its colour is, or a far fence would shimmer.
    let material = materials[index];
    if material.cutoff == BLENDED && has_map(material, COLOR_MAP) {
        let map = map_of(material, COLOR_MAP);
        cover.alpha = material.color.a * vertex_alpha * filtered(map, footprint_in(map, uvs)).a;
    }
#endif
#endif
    return select(cover.alpha >= 0.5, cover.alpha > 1.0 - UNSEEN && !cover.transmits, frame.view == LIT_VIEW);
}
