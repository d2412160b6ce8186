// A surface's material where a pixel sees it, in one form for meshes and SDFs.
#define_import_path antumbra::appearance
#import antumbra::geometry::{basis_of, colors_of, normalize_or, tangents_of, uvs_of}
#import antumbra::material::{Footprint, Material, NO_TEXTURE, materials, sample_texture}
#import antumbra::pixel::{Coverage, FIRST_SDF}
#import antumbra::surface::{MeshSurface, Surface, mesh_surface, sdf_hit_surface}
#ifdef SDFS
#import antumbra::pixel::load_sdf_hit
#endif

struct Appearance {
    surface: Surface,
    // After normal mapping.
    normal: vec3f,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    emissive: vec3f,
    // The share of the sky's light that arrives.
    openness: f32,
}

// glTF's tangent space. From behind, the whole of it is reversed.
fn mapped_normal(it: MeshSurface, material: Material, at: Footprint) -> vec3f {
    let normal = it.surface.normal;
    let stored = tangents_of(it.triangle) * it.weights;
    let basis = basis_of(it.instance);
    let along = basis * stored.xyz;
    let tangent = normalize_or(along - normal * dot(along, normal), vec3f());
    let bitangent = cross(normal, tangent) * sign(stored.w) * sign(determinant(basis));
    let texel = sample_texture(material.normal_texture, at).xyz * 2.0 - 1.0;
    let across = texel.xy * material.normal_scale;
    return normalize_or(across.x * tangent * it.side + across.y * bitangent + texel.z * normal, normal);
}

fn mesh_appearance(it: MeshSurface) -> Appearance {
    let material = materials[it.instance.material];
    let color = material.color.rgb * (colors_of(it.triangle) * it.weights).rgb;
    var look = Appearance(it.surface, it.surface.normal, color, material.metallic, material.roughness, material.emissive, 1.0);
#ifdef TEXTURES
    let uvs = uvs_of(it.triangle);
    let scale = material.uv_scale;
    // The derivatives' weights sum to zero, so measuring from a corner changes nothing but their precision.
    let spans = mat3x2f(vec2f(), uvs[1] - uvs[0], uvs[2] - uvs[0]);
    let at = Footprint(uvs * it.weights * scale, spans * it.weights_dx * scale, spans * it.weights_dy * scale);
    look.color *= sample_texture(material.color_texture, at).rgb;
    let finish = sample_texture(material.metallic_roughness_texture, at);
    look.roughness *= finish.g;
    look.metallic *= finish.b;
    look.emissive *= sample_texture(material.emissive_texture, at).rgb;
    look.openness = mix(1.0, sample_texture(material.occlusion_texture, at).r, material.occlusion_strength);
    if material.normal_texture != NO_TEXTURE {
        look.normal = mapped_normal(it, material, at);
    }
#endif
    return look;
}

// `coverage` is not the sky's.
fn appearance_of(coverage: Coverage) -> Appearance {
#ifdef SDFS
    if coverage.object >= FIRST_SDF {
        let hit = load_sdf_hit(coverage.place, coverage.part);
        let a = materials[hit.materials.x];
        let b = materials[hit.materials.y];
        let color = mix(a.color.rgb, b.color.rgb, hit.blend);
        let finish = mix(vec2f(a.metallic, a.roughness), vec2f(b.metallic, b.roughness), hit.blend);
        let emissive = mix(a.emissive, b.emissive, hit.blend);
        return Appearance(sdf_hit_surface(coverage, hit), hit.normal, color, finish.x, finish.y, emissive, 1.0);
    }
#endif
#ifdef MESHES
    return mesh_appearance(mesh_surface(coverage));
#else
    return Appearance();
#endif
}
