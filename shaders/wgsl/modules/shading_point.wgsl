// The material at an intersection. Pixels, layers and bounces all go through `surface_at`.
#import antumbra::constants::{
    CLEARCOAT_MAP, CLEARCOAT_NORMAL_MAP, CLEARCOAT_ROUGHNESS_MAP, COLOR_MAP, EMISSIVE_MAP, FIRST_SDF, METALLIC_ROUGHNESS_MAP,
    NORMAL_MAP, OCCLUSION_MAP, SPECULAR_COLOR_MAP, SPECULAR_MAP, TRANSMISSION_MAP, ANISOTROPY_MAP, DIFFUSE_TRANSMISSION_COLOR_MAP,
    DIFFUSE_TRANSMISSION_MAP, IRIDESCENCE_MAP, IRIDESCENCE_THICKNESS_MAP, SHEEN_COLOR_MAP, SHEEN_ROUGHNESS_MAP,
}
#import antumbra::extra_uvs::uvs_for
#import antumbra::geometry::{Instance, basis_of, colors_of, instances, normalize_or, tangents_of, triangle_of, uvs_of}
#import antumbra::intersection::{Intersection, RayCone, SdfPoint, placed_triangle, uvs_across, weight_derivatives}
#import antumbra::material::{Material, materials}
#import antumbra::surface::{Surface, sdf_geometry, triangle_geometry}
#ifdef TEXTURES
#import antumbra::material::{filtered, footprint_in, maps}
#endif
#ifdef HOOK
#import antumbra::frame::frame
#import antumbra::geometry::{CELL, positions_of}
#import antumbra::hook::{HookPoint, MaterialInputs}
#import antumbra::own_hook::material_hook

// By material: its parameters, and 1 if it has any.
@group(0) @binding(58) var<storage> hooks: array<array<vec4f, 2>>;

fn in_world(from_eye: vec3f) -> vec3f {
    return vec3f(frame.eye_anchor) * CELL + (frame.eye_offset + from_eye);
}

fn hooked(plain: ShadingPoint, local_position: vec3f, uv: vec2f) -> ShadingPoint {
    var point = plain;
    let hook = hooks[point.material_index];
    if hook[1].x > 0.0 {
        let own = point.material;
        let at = HookPoint(in_world(point.surface.position), local_position, uv, hook[0]);
        let inputs = material_hook(at, MaterialInputs(own.color.rgb, own.metallic, own.roughness, own.emissive, point.normal));
        point.material.color = vec4f(saturate(inputs.color), own.color.a);
        point.material.metallic = saturate(inputs.metallic);
        point.material.roughness = saturate(inputs.roughness);
        point.material.emissive = clamp(inputs.emissive, vec3f(), vec3f(1e15));
        point.normal = normalize_or(inputs.normal, point.normal);
    }
    return point;
}
#endif

struct ShadingPoint {
    surface: Surface,
    // With its maps applied.
    material: Material,
    material_index: u32,
    normal: vec3f,
    coat_normal: vec3f,
    // The share of the sky's light that arrives, by the occlusion map.
    ambient_occlusion: f32,
}

// glTF's tangent space. From behind, the whole of it is reversed.
fn tangent_space(surface: Surface, instance: Instance, stored: vec4f) -> mat3x3f {
    let normal = surface.normal;
    let basis = basis_of(instance);
    let along = basis * stored.xyz;
    let tangent = normalize_or(along - normal * dot(along, normal), vec3f());
    return mat3x3f(tangent * surface.side, cross(normal, tangent) * sign(stored.w) * sign(determinant(basis)), normal);
}

// Where there is no tangent, the one that goes around the world's Y axis stands in.
fn grain_in(space: mat3x3f, anisotropy: vec3f) -> vec3f {
    let around = normalize_or(cross(vec3f(0.0, 1.0, 0.0), space[2]), vec3f(1.0, 0.0, 0.0));
    return select(space * anisotropy, around * anisotropy.x + cross(space[2], around) * anisotropy.y, all(space[0] == vec3f()));
}

fn triangle_surface(hit: Intersection, direction: vec3f, cone: RayCone) -> ShadingPoint {
    let surface = triangle_geometry(hit, direction);
    let instance = instances[hit.object - 1u];
    let triangle = triangle_of(instance, hit.triangle);
    var material = materials[instance.material];
    material.color *= colors_of(triangle) * hit.weights;
    var normals = mat2x3f(surface.normal, surface.normal);
    var ambient_occlusion = 1.0;
    let space = tangent_space(surface, instance, tangents_of(triangle) * hit.weights);
#ifdef TEXTURES
    let derivatives = weight_derivatives(placed_triangle(instance, triangle), direction, cone, hit.distance);
    var at = uvs_across(uvs_of(triangle), hit.weights, derivatives);
    var index = material.first_map;
    for (var left = material.mapped; left != 0u; left &= left - 1u) {
        let map = maps[index];
        index++;
#ifdef EXTRA_UVS
        at = uvs_across(uvs_for(map, instance, hit.triangle, uvs_of(triangle)), hit.weights, derivatives);
#endif
        let texel = filtered(map, footprint_in(map, at));
        let bumped = normalize_or(space * ((texel.xyz * 2.0 - 1.0) * vec3f(map.strength, map.strength, 1.0)), space[2]);
        switch firstTrailingBit(left) {
            case COLOR_MAP: { material.color *= texel; }
            case METALLIC_ROUGHNESS_MAP: {
                material.roughness *= texel.g;
                material.metallic *= texel.b;
            }
            case NORMAL_MAP: { normals[0] = bumped; }
            case OCCLUSION_MAP: { ambient_occlusion = mix(1.0, texel.r, map.strength); }
            case EMISSIVE_MAP: { material.emissive *= texel.rgb; }
            case SPECULAR_MAP: { material.specular *= texel.a; }
            case SPECULAR_COLOR_MAP: { material.reflectance *= texel.rgb; }
            case CLEARCOAT_MAP: { material.clearcoat *= texel.r; }
            case CLEARCOAT_ROUGHNESS_MAP: { material.clearcoat_roughness *= texel.g; }
            case CLEARCOAT_NORMAL_MAP: { normals[1] = bumped; }
#ifdef SHEEN
            case SHEEN_COLOR_MAP: { material.sheen_color *= texel.rgb; }
            case SHEEN_ROUGHNESS_MAP: { material.sheen_roughness *= texel.a; }
#endif
#ifdef IRIDESCENCE
            case IRIDESCENCE_MAP: { material.iridescence *= texel.r; }
            case IRIDESCENCE_THICKNESS_MAP: { material.film_thickness.y = mix(material.film_thickness.x, material.film_thickness.y, texel.g); }
#endif
#ifdef ANISOTROPY
            case ANISOTROPY_MAP: {
                let turn = normalize_or(vec3f(texel.rg * 2.0 - 1.0, 0.0), vec3f(1.0, 0.0, 0.0)) * texel.b;
                material.anisotropy = turn * material.anisotropy.x + vec3f(-turn.y, turn.x, 0.0) * material.anisotropy.y;
            }
#endif
#ifdef DIFFUSE_TRANSMISSION
            case DIFFUSE_TRANSMISSION_MAP: { material.diffuse_transmission *= texel.a; }
            case DIFFUSE_TRANSMISSION_COLOR_MAP: { material.diffuse_transmission_color *= texel.rgb; }
#endif
            case TRANSMISSION_MAP: { material.transmission *= texel.r; }
            default: {}
        }
    }
#endif
    material.anisotropy = grain_in(space, material.anisotropy);
    material.thickness *= pow(abs(determinant(basis_of(instance))), 1.0 / 3.0);
    var point = ShadingPoint(surface, material, instance.material, normals[0], normals[1], ambient_occlusion);
#ifdef HOOK
    point = hooked(point, positions_of(triangle) * hit.weights, (uvs_of(triangle) * hit.weights).xy);
#endif
    return point;
}

// Across a join, the factors are mixed. All else is the nearer material's.
fn sdf_surface_at(point: SdfPoint) -> ShadingPoint {
    let a = materials[point.materials.x];
    let b = materials[point.materials.y];
    let nearer = select(point.materials.x, point.materials.y, point.blend > 0.5);
    var mixed = materials[nearer];
    mixed.color = mix(a.color, b.color, point.blend);
    mixed.emissive = mix(a.emissive, b.emissive, point.blend);
    mixed.metallic = mix(a.metallic, b.metallic, point.blend);
    mixed.reflectance = mix(a.reflectance, b.reflectance, point.blend);
    mixed.roughness = mix(a.roughness, b.roughness, point.blend);
    mixed.specular = mix(a.specular, b.specular, point.blend);
    mixed.clearcoat = mix(a.clearcoat, b.clearcoat, point.blend);
    mixed.clearcoat_roughness = mix(a.clearcoat_roughness, b.clearcoat_roughness, point.blend);
    mixed.unlit = mix(a.unlit, b.unlit, point.blend);
    mixed.sheen_color = mix(a.sheen_color, b.sheen_color, point.blend);
    mixed.iridescence = mix(a.iridescence, b.iridescence, point.blend);
    mixed.anisotropy = grain_in(mat3x3f(vec3f(), vec3f(), point.normal), mixed.anisotropy);
#ifdef PATH
    mixed.transmission = mix(a.transmission, b.transmission, point.blend);
#else
    // Only paths go into an SDF.
    mixed.transmission = 0.0;
#endif
    var shaded = ShadingPoint(sdf_geometry(point), mixed, nearer, point.normal, point.normal, 1.0);
#ifdef HOOK
    shaded = hooked(shaded, in_world(point.position), vec2f());
#endif
    return shaded;
}

// `hit` is not the sky's. `direction` and `cone` are its ray's.
fn surface_at(hit: Intersection, direction: vec3f, cone: RayCone) -> ShadingPoint {
#ifdef SDFS
    if hit.object >= FIRST_SDF {
        return sdf_surface_at(hit.sdf);
    }
#endif
#ifdef MESHES
    return triangle_surface(hit, direction, cone);
#else
    return ShadingPoint();
#endif
}
