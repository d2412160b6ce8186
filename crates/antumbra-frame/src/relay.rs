use antumbra_gpu::{GpuError, buffer_with, read_buffer};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

/// Any word but zero.
const MARK: u32 = 0x600d_f00d;

/// Detects failed submissions, which wgpu's Metal back end reports as finished. Each submission ends by moving a mark from one
/// buffer to the other. One that fails leaves it unmoved, and the next then erases it for good.
#[derive(Debug)]
pub(crate) struct Relay {
    /// The first should hold the mark, and the second nothing.
    hands: [Buffer; 2],
}

impl Relay {
    pub(crate) fn new(device: &Device) -> Self {
        let usage = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { hands: [MARK, 0].map(|word| buffer_with(device, &word.to_ne_bytes(), usage)) }
    }

    pub(crate) fn submit(&mut self, queue: &Queue, mut encoder: CommandEncoder) {
        self.hand_on(&mut encoder);
        queue.submit([encoder.finish()]);
    }

    /// Waits for the GPU.
    pub(crate) fn check(&self, device: &Device, queue: &Queue) -> Result<(), GpuError> {
        if read_buffer::<u32>(device, queue, &self.hands[0])? == [MARK] { Ok(()) } else { Err(GpuError::Unfinished) }
    }

    fn hand_on(&mut self, encoder: &mut CommandEncoder) {
        encoder.copy_buffer_to_buffer(&self.hands[0], 0, &self.hands[1], 0, None);
        encoder.clear_buffer(&self.hands[0], 0, None);
        self.hands.reverse();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_submission_that_never_ran_is_noticed_however_many_follow() {
        let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::testing::open();
        let (mut relay, encoder) = (Relay::new(&device), || device.create_command_encoder(&Default::default()));
        (0..3).for_each(|_| relay.submit(&queue, encoder()));
        assert_eq!(relay.check(&device, &queue), Ok(()));
        relay.hand_on(&mut encoder());
        for _ in 0..3 {
            assert_eq!(relay.check(&device, &queue), Err(GpuError::Unfinished));
            relay.submit(&queue, encoder());
        }
    }
}
