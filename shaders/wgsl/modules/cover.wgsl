// How much of a surface there is at a point. The camera and the light both ask a cut-out's finest mipmap, so they agree.
#define_import_path antumbra::cover
#import antumbra::frame::{LIT, frame}
#import antumbra::material::{BLENDED, COLOR_MAP, TRANSMISSION_MAP, finest, materials}

struct Cover {
    // 0 or 1, unless it is blended.
    alpha: f32,
    transmits: bool,
}

// Half of an 8-bit step.
const UNSEEN: f32 = 0.002;

fn cover_at(material: u32, uvs: vec4f, vertex_alpha: f32) -> Cover {
    let it = materials[material];
    let alpha = it.color.a * vertex_alpha * finest(it, COLOR_MAP, uvs).a;
#ifdef SEE_THROUGH
    let transmits = it.transmission * finest(it, TRANSMISSION_MAP, uvs).r > UNSEEN;
    return Cover(select(f32(alpha >= it.cutoff), saturate(alpha), it.cutoff == BLENDED), transmits);
#else
    return Cover(f32(alpha >= it.cutoff), false);
#endif
}

fn casts_shadow(cover: Cover) -> bool {
    return cover.alpha >= 0.5 && !cover.transmits;
}

// The lit view rasterizes only what hides all behind it, and traces the rest. The other views cannot blend.
fn is_rasterized(cover: Cover) -> bool {
    return select(cover.alpha >= 0.5, cover.alpha > 1.0 - UNSEEN && !cover.transmits, frame.view == LIT);
}
