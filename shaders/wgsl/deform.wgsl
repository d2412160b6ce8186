// Poses meshes by their morph targets and then by their skins, as `Mesh::deformed` does. It is plain WGSL, and `antumbra-frame`
// declares `rig_word`, `vertex_at` and `set_vertex` beside it.
//
// A rig has a record for each vertex: its position, normal and tangent at rest; where its displacements start, and how many there
// are; and a joint and a weight for each influence. A displacement is a target's number, and what it adds to those three.

struct Job {
    // The mesh's new record, which has its box.
    record: array<vec4u, 2>,
    mesh: u32,
    rig: u32,
    vertices: u32,
    influences: u32,
    // In `numbers`, where a joint is four columns of three. The weights follow.
    first_number: u32,
    joints: u32,
    weights: u32,
    // Among all that the dispatch has.
    first_group: u32,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
@group(0) @binding(1) var<storage> numbers: array<f32>;
@group(0) @binding(2) var<storage, read_write> meshes: array<array<vec4u, 2>>;

fn rig_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(rig_word(at), rig_word(at + 1u), rig_word(at + 2u)));
}

// A position, a normal and a tangent.
fn rig_vectors(at: u32) -> mat3x3f {
    return mat3x3f(rig_vector(at), rig_vector(at + 3u), rig_vector(at + 6u));
}

fn column(at: u32) -> vec3f {
    return vec3f(numbers[at], numbers[at + 1u], numbers[at + 2u]);
}

fn joint_of(job: Job, joint: u32) -> mat4x3f {
    if joint >= job.joints {
        return mat4x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), vec3f());
    }
    let at = job.first_number + 12u * joint;
    return mat4x3f(column(at), column(at + 3u), column(at + 6u), column(at + 9u));
}

fn unit_or_zero(v: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(normalize(v / max(largest, 1e-30)), vec3f(), largest < 1e-30);
}

fn morphed(job: Job, record: u32) -> mat3x3f {
    var vectors = rig_vectors(record);
    for (var index = 0u; index < rig_word(record + 10u); index++) {
        let at = job.rig + rig_word(record + 9u) + 10u * index;
        let which = rig_word(at);
        if which < job.weights {
            vectors += rig_vectors(at + 1u) * numbers[job.first_number + 12u * job.joints + which];
        }
    }
    return vectors;
}

// Linear blend skinning. The cofactors carry normals as the inverse transpose does, and exist for a joint that is scaled to nothing.
fn skinned(job: Job, record: u32, vectors: mat3x3f) -> mat3x3f {
    var blend = mat4x3f();
    var total = 0.0;
    for (var index = 0u; index < job.influences && job.joints > 0u; index++) {
        let weight = bitcast<f32>(rig_word(record + 12u + 2u * index));
        if weight > 0.0 {
            blend += joint_of(job, rig_word(record + 11u + 2u * index)) * weight;
            total += weight;
        }
    }
    if total == 0.0 {
        return vectors;
    }
    let basis = mat3x3f(blend[0], blend[1], blend[2]);
    let cofactors = mat3x3f(cross(blend[1], blend[2]), cross(blend[2], blend[0]), cross(blend[0], blend[1]));
    let handedness = select(1.0, -1.0, dot(blend[2], cofactors[2]) < 0.0);
    return mat3x3f((basis * vectors[0] + blend[3]) / total, cofactors * vectors[1] * handedness, basis * vectors[2]);
}

@compute @workgroup_size(WORKGROUP)
fn deform(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = id.y * ROW_GROUPS + id.x;
    var found = 0u;
    for (var stride = 1u << firstLeadingBit(arrayLength(&jobs)); stride > 0u; stride /= 2u) {
        if found + stride < arrayLength(&jobs) && jobs[found + stride].first_group <= group {
            found += stride;
        }
    }
    let job = jobs[found];
    let index = (group - job.first_group) * WORKGROUP + thread;
    if index == 0u {
        meshes[job.mesh] = job.record;
    }
    if index < job.vertices {
        let record = job.rig + index * (11u + 2u * job.influences);
        let vectors = skinned(job, record, morphed(job, record));
        let normal = unit_or_zero(vectors[1]);
        var vertex = vertex_at(job.record[0].w + index);
        vertex.position = vectors[0];
        vertex.normal = vec2u(pack2x16snorm(normal.xy), pack2x16snorm(vec2f(normal.z, 0.0)));
        vertex.tangent = pack4x8snorm(vec4f(unit_or_zero(vectors[2]), 0.0)) | (vertex.tangent & 0xff000000u);
        set_vertex(job.record[0].w + index, vertex);
    }
}
