// A surface's material where a pixel sees it, in one form for meshes and SDFs.
#define_import_path antumbra::appearance
#import antumbra::geometry::{basis_of, colors_of, normalize_or, tangents_of, uvs_of}
#import antumbra::material::{Material, materials}
#import antumbra::pixel::{Coverage, FIRST_SDF}
#import antumbra::surface::{MeshSurface, Surface, mesh_surface, sdf_hit_surface}
#ifdef TEXTURES
#import antumbra::material::{
    CLEARCOAT_MAP, CLEARCOAT_NORMAL_MAP, CLEARCOAT_ROUGHNESS_MAP, COLOR_MAP, EMISSIVE_MAP, METALLIC_ROUGHNESS_MAP, NORMAL_MAP,
    OCCLUSION_MAP, SPECULAR_COLOR_MAP, SPECULAR_MAP, TRANSMISSION_MAP, filtered, footprint_in, maps,
}
#endif
#ifdef SDFS
#import antumbra::pixel::load_sdf_hit
#endif

struct Appearance {
    surface: Surface,
    // With its maps applied.
    material: Material,
    normal: vec3f,
    coat_normal: vec3f,
    // The share of the sky's light that arrives.
    openness: f32,
}

// glTF's tangent space. From behind, the whole of it is reversed.
fn tangent_space(it: MeshSurface) -> mat3x3f {
    let normal = it.surface.normal;
    let stored = tangents_of(it.triangle) * it.weights;
    let basis = basis_of(it.instance);
    let along = basis * stored.xyz;
    let tangent = normalize_or(along - normal * dot(along, normal), vec3f());
    return mat3x3f(tangent * it.side, cross(normal, tangent) * sign(stored.w) * sign(determinant(basis)), normal);
}

fn mesh_appearance(it: MeshSurface) -> Appearance {
    var material = materials[it.instance.material];
    material.color *= colors_of(it.triangle) * it.weights;
    var normals = mat2x3f(it.surface.normal, it.surface.normal);
    var openness = 1.0;
#ifdef TEXTURES
    let uvs = uvs_of(it.triangle);
    // The derivatives' weights sum to zero, so measuring from a corner changes nothing but their precision.
    let spans = mat3x4f(vec4f(), uvs[1] - uvs[0], uvs[2] - uvs[0]);
    let at = mat3x4f(uvs * it.weights, spans * it.weights_dx, spans * it.weights_dy);
    let space = tangent_space(it);
    var index = material.first_map;
    for (var left = material.mapped; left != 0u; left &= left - 1u) {
        let map = maps[index];
        index++;
        let texel = filtered(map, footprint_in(map, at));
        let bumped = normalize_or(space * ((texel.xyz * 2.0 - 1.0) * vec3f(map.strength, map.strength, 1.0)), space[2]);
        switch firstTrailingBit(left) {
            case COLOR_MAP: { material.color *= texel; }
            case METALLIC_ROUGHNESS_MAP: {
                material.roughness *= texel.g;
                material.metallic *= texel.b;
            }
            case NORMAL_MAP: { normals[0] = bumped; }
            case OCCLUSION_MAP: { openness = mix(1.0, texel.r, map.strength); }
            case EMISSIVE_MAP: { material.emissive *= texel.rgb; }
            case SPECULAR_MAP: { material.specular *= texel.a; }
            case SPECULAR_COLOR_MAP: { material.reflectance *= texel.rgb; }
            case CLEARCOAT_MAP: { material.clearcoat *= texel.r; }
            case CLEARCOAT_ROUGHNESS_MAP: { material.clearcoat_roughness *= texel.g; }
            case CLEARCOAT_NORMAL_MAP: { normals[1] = bumped; }
            case TRANSMISSION_MAP, default: { material.transmission *= texel.r; }
        }
    }
#endif
    return Appearance(it.surface, material, normals[0], normals[1], openness);
}

// Across an SDF's join. An SDF is opaque.
fn mix_materials(a: Material, b: Material, share: f32) -> Material {
    var it = Material();
    it.color = mix(a.color, b.color, share);
    it.emissive = mix(a.emissive, b.emissive, share);
    it.metallic = mix(a.metallic, b.metallic, share);
    it.reflectance = mix(a.reflectance, b.reflectance, share);
    it.roughness = mix(a.roughness, b.roughness, share);
    it.specular = mix(a.specular, b.specular, share);
    it.clearcoat = mix(a.clearcoat, b.clearcoat, share);
    it.clearcoat_roughness = mix(a.clearcoat_roughness, b.clearcoat_roughness, share);
    it.unlit = mix(a.unlit, b.unlit, share);
    return it;
}

// `coverage` is not the sky's.
fn appearance_of(coverage: Coverage) -> Appearance {
#ifdef SDFS
    if coverage.object >= FIRST_SDF {
        let hit = load_sdf_hit(coverage.place, coverage.part);
        let material = mix_materials(materials[hit.materials.x], materials[hit.materials.y], hit.blend);
        return Appearance(sdf_hit_surface(coverage, hit), material, hit.normal, hit.normal, 1.0);
    }
#endif
#ifdef MESHES
    return mesh_appearance(mesh_surface(coverage));
#else
    return Appearance();
#endif
}
