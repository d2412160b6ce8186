// Samples of the sky. Its even part is sampled by the cosine, and what a panorama has above that by a table (after Karlík
// and others, "MIS Compensation", 2019).
#import antumbra::constants::SKY_TABLE_HEIGHT
#import antumbra::sampling::{PI, TAU, sample_cap, sample_cosine}

#ifdef ENVIRONMENT
const SKY_TABLE_WIDTH: u32 = 2u * SKY_TABLE_HEIGHT;

// The share of samples that go by the table. Then cumulative distributions, from 0 to 1: of the rows, and along each row.
@group(0) @binding(44) var<storage> sky_table: array<f32>;

fn row_start(row: u32) -> u32 {
    return SKY_TABLE_HEIGHT + 2u + row * (SKY_TABLE_WIDTH + 1u);
}

// Where a cumulative distribution reaches `u`, in cells. `cells` is a power of two.
fn invert_distribution(start: u32, cells: u32, u: f32) -> f32 {
    var cell = 0u;
    for (var stride = cells / 2u; stride > 0u; stride /= 2u) {
        cell += select(0u, stride, sky_table[start + cell + stride] <= u);
    }
    let below = sky_table[start + cell];
    return f32(cell) + clamp((u - below) / max(sky_table[start + cell + 1u] - below, 1e-18), 0.001, 0.999);
}

fn sample_table(u: vec2f) -> vec3f {
    let row = invert_distribution(1u, SKY_TABLE_HEIGHT, u.y);
    let angles = vec2f(invert_distribution(row_start(u32(row)), SKY_TABLE_WIDTH, u.x), row) * (PI / f32(SKY_TABLE_HEIGHT));
    return vec3f(-sin(angles.x) * sin(angles.y), cos(angles.y), cos(angles.x) * sin(angles.y));
}

fn table_pdf(direction: vec3f) -> f32 {
    let sine = max(length(direction.xz), 1e-6);
    let behind = select(-direction.z, 1e-12, abs(direction.z) < 1e-12);
    let angles = vec2f(atan2(direction.x, behind) + PI, acos(clamp(direction.y, -1.0, 1.0)));
    let cell = min(vec2u(angles * (f32(SKY_TABLE_HEIGHT) / PI)), vec2u(SKY_TABLE_WIDTH, SKY_TABLE_HEIGHT) - 1u);
    let column = row_start(cell.y) + cell.x;
    let probability = (sky_table[cell.y + 2u] - sky_table[cell.y + 1u]) * (sky_table[column + 1u] - sky_table[column]);
    return probability * f32(SKY_TABLE_HEIGHT * SKY_TABLE_HEIGHT) / (PI * PI * sine);
}
#endif

// `normal` is zero for a surface that is lit from both sides.
fn sample_sky(normal: vec3f, u: vec3f) -> vec3f {
#ifdef ENVIRONMENT
    if u.z < sky_table[0] {
        return sample_table(u.xy);
    }
#endif
    return select(sample_cosine(normal, u.xy), sample_cap(vec3f(0.0, 1.0, 0.0), 2.0, u.xy), all(normal == vec3f()));
}

fn sky_pdf(normal: vec3f, direction: vec3f) -> f32 {
    let even = select(saturate(dot(normal, direction)) / PI, 0.5 / TAU, all(normal == vec3f()));
#ifdef ENVIRONMENT
    return mix(even, table_pdf(direction), sky_table[0]);
#else
    return even;
#endif
}
