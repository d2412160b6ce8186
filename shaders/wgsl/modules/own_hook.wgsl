// The caller's own text takes the place of this function.
#import antumbra::hook::{HookPoint, MaterialInputs}

fn material_hook(point: HookPoint, inputs: MaterialInputs) -> MaterialInputs {
    return inputs;
}
