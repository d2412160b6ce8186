// The views of what a march does. Each marches a pixel's first sample again.
#import antumbra::film::{FilmSample, store_film}
#import antumbra::frame::frame
#import antumbra::palette::{color_of, heat}
#import antumbra::constants::{SDF_BOXES_VIEW, SDF_STEPS_VIEW}
#import antumbra::intersection::SKY
#import antumbra::pixel::{load_pixel, load_sdf_hit}
#import antumbra::sdf_object::{cell_at, sdf_objects}
#import antumbra::sdf_program::{sdf_distance, sdf_probe}
#import antumbra::sdf_trace::{Cone, Marched, hit_point, march, sample_cone, tally, tolerance_at}

// From 0 for none, to 1 for about a thousand.
fn on_log_scale(count: u32) -> f32 {
    return log2(1.0 + f32(count)) / 10.0;
}

// Each box that the ray opened is a pane of coloured glass.
fn boxes_over(grey: f32) -> vec3f {
    var sum = vec3f(grey);
    for (var bit = 0u; bit < 32u; bit++) {
        sum += color_of(bit + 1u) * f32((sdf_probe.boxes >> bit) & 1u);
    }
    return sum / f32(1u + countOneBits(sdf_probe.boxes));
}

fn checker(cell: vec3u) -> f32 {
    return select(1.0, 0.7, (cell.x + cell.y + cell.z) % 2u == 1u);
}

fn cell_color(found: Marched, cone: Cone) -> vec3f {
    let object = sdf_objects[found.object];
    let point = hit_point(cone, found);
    sdf_probe.steps = 0u;
    _ = sdf_distance(object.code, object.first_number, point, tolerance_at(cone, found.distance) * object.least_scale);
    if sdf_probe.steps > 0u {
        return heat(0.15 + on_log_scale(sdf_probe.steps)) * checker(sdf_probe.cell);
    }
    return select(vec3f(1.0), vec3f(0.3, 0.9, 0.9) * checker(cell_at(object, point)), object.cell > 0.0);
}

@compute @workgroup_size(8, 8)
fn sdf_inspect(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let cone = sample_cone(id.xy, 0u);
    let found = march(cone, false);
    let is_hit = found.object < frame.sdf_count;
    let facing = 0.4 + 0.6 * abs(dot(load_sdf_hit(id.xy, 0u).normal, cone.direction));
    var color = vec3f(select(select(0.15, 0.0, load_pixel(id.xy).objects.x == SKY), facing, is_hit));
    if frame.view == SDF_STEPS_VIEW {
        color = heat(on_log_scale(tally.x));
    } else if frame.view == SDF_BOXES_VIEW {
        color = boxes_over(color.x);
    } else if is_hit {
        color *= cell_color(found, cone);
    }
    store_film(id.xy, 0u, FilmSample(color, 1.0, 0.0));
}
