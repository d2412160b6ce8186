// Chooses among any number of emitters by going down a binary tree, toward the child that promises more light (Conty
// Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018).
#import antumbra::constants::BALL_EMITTER

// Nodes are in depth-first order, so a node's first child is the next, and the number of its leaves gives its end.
struct LightNode {
    // The mean of what is under it, by intensity, and the mean squared distance from there.
    centre: vec3f,
    variance: f32,
    // In candela.
    intensity: f32,
    // Around the centre, it holds every ball, and every light that has a size. It is negative if there are none.
    radius: f32,
    leaves: u32,
    // A leaf's kind of emitter in the top two bits, and then the index of its light or its `EmissiveRun`.
    emitter: u32,
}

@group(0) @binding(30) var<storage> light_tree: array<LightNode>;

const NO_NODE: u32 = 0xffffffffu;

fn emitter_kind(node: LightNode) -> u32 {
    return node.emitter >> 30u;
}

fn emitter_index(node: LightNode) -> u32 {
    return node.emitter & 0x3fffffffu;
}

fn node_after(node: u32) -> u32 {
    return node + 2u * light_tree[node].leaves - 1u;
}

// A guess at the irradiance from a node, which is never zero. `normal` is zero for a surface that is lit from both sides.
fn importance(node: LightNode, position: vec3f, normal: vec3f) -> f32 {
    let toward = node.centre - position;
    let squared = max(dot(toward, toward), 1e-18);
    let cosine = (dot(normal, toward) + sqrt(2.0 * node.variance)) * inverseSqrt(squared) + 1.0 - dot(normal, normal);
    return node.intensity * clamp(cosine, 0.02, 1.0) / (squared + node.variance);
}

fn first_child_probability(node: u32, position: vec3f, normal: vec3f) -> f32 {
    let first = importance(light_tree[node + 1u], position, normal);
    let second = importance(light_tree[node_after(node + 1u)], position, normal);
    return clamp(first / max(first + second, 1e-37), 1e-4, 1.0 - 1e-4);
}

struct ChosenLeaf {
    node: u32,
    probability: f32,
}

fn choose_leaf(position: vec3f, normal: vec3f, u: f32) -> ChosenLeaf {
    var chosen = ChosenLeaf(0u, 1.0);
    var rest = u;
    while light_tree[chosen.node].leaves > 1u {
        let first = first_child_probability(chosen.node, position, normal);
        let is_first = rest < first;
        let probability = select(1.0 - first, first, is_first);
        rest = select(rest - first, rest, is_first) / probability;
        chosen = ChosenLeaf(select(node_after(chosen.node + 1u), chosen.node + 1u, is_first), chosen.probability * probability);
    }
    return chosen;
}

// The probability that `choose_leaf` gives this one.
fn leaf_probability(leaf: u32, position: vec3f, normal: vec3f) -> f32 {
    var probability = 1.0;
    var node = 0u;
    while node < leaf {
        let first = first_child_probability(node, position, normal);
        let second_child = node_after(node + 1u);
        probability *= select(1.0 - first, first, leaf < second_child);
        node = select(second_child, node + 1u, leaf < second_child);
    }
    return probability;
}

// Balls overlap, so each point of a glowing SDF belongs to the first that holds it, and is sampled through that one alone.
fn ball_that_owns(position: vec3f) -> u32 {
    var node = 0u;
    while node < node_after(0u) {
        let here = light_tree[node];
        let is_inside = distance(position, here.centre) <= here.radius;
        if is_inside && here.leaves == 1u && emitter_kind(here) == BALL_EMITTER {
            return node;
        }
        node = select(node_after(node), node + 1u, is_inside);
    }
    return NO_NODE;
}
