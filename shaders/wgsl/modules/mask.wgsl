// Reads the shadow mask. A pixel's layers are one row of bits: for each of its surfaces in turn, a bit for each entry of
// its tile's light list, which is set where that light arrives; and with ambient occlusion, one for the sky.
#import antumbra::light::list_length

#ifdef SHADOWS
@group(0) @binding(8) var mask: texture_2d_array<u32>;
#endif

fn bits_of_a_surface(pixel: vec2u) -> u32 {
#ifdef AMBIENT_OCCLUSION
    return list_length(pixel) + 1u;
#else
    return list_length(pixel);
#endif
}

fn is_unshadowed(pixel: vec2u, bit: u32) -> bool {
#ifdef SHADOWS
    return ((textureLoad(mask, pixel, bit / 32u, 0).x >> (bit % 32u)) & 1u) != 0u;
#else
    return true;
#endif
}
