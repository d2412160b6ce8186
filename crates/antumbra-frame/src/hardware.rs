//! The choices that depend on the kind of adapter. None depends on a timer, so one command always gives one picture.

use std::num::NonZeroU32;

use antumbra_shaders::constants::frame::WAVEFRONT_GROUP;
use wgpu::{AdapterInfo, DeviceType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Software,
    Integrated,
    Desktop,
    /// Made for computing, with a token rasterizer: a tenth as fast as a desktop card's.
    DataCentre,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hardware {
    kind: Kind,
    dispatch_limit: Option<NonZeroU32>,
}

/// What a picture asks of the rasterizer, or of the tracer in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workload {
    pub(crate) samples: u64,
    pub(crate) instanced_triangles: u64,
    pub(crate) distinct_triangles: u64,
    /// Those that would need a BLAS only for this.
    pub(crate) triangles_to_build: u64,
}

impl Hardware {
    pub(crate) fn of(adapter: &AdapterInfo, dispatch_limit: Option<NonZeroU32>) -> Self {
        const COMPUTING: [&str; 9] = ["A100", "A800", "H100", "H200", "H800", "H20", "GH200", "B200", "GB200"];
        let is_computing = adapter.name.split([' ', '-']).any(|word| COMPUTING.contains(&word));
        let kind = match adapter.device_type {
            DeviceType::Cpu => Kind::Software,
            _ if is_computing => Kind::DataCentre,
            DeviceType::DiscreteGpu => Kind::Desktop,
            _ => Kind::Integrated,
        };
        Self { kind, dispatch_limit }
    }

    /// Where the rasterizer is sound, it keeps all but plainly dense scenes, so that stored pictures hold.
    pub(crate) fn traces_faster(self, work: Workload) -> bool {
        // Lavapipe holds every triangle that it rasterizes until the pass ends.
        let is_large_scan = self.kind == Kind::Software && work.distinct_triangles > 4_500_000;
        let is_dense = is_large_scan || work.instanced_triangles > 8 * work.samples + 8_000_000;
        // A BLAS takes far longer to build than its triangles do to rasterize.
        let repays_building = work.triangles_to_build <= (work.instanced_triangles / 8).min(2_000_000);
        repays_building && (is_dense || self.kind == Kind::DataCentre)
    }

    pub(crate) fn is_software(self) -> bool {
        self.kind == Kind::Software
    }

    /// How many lines of SDF code a driver compiles in the time that data would lose on so many samples, or in a moment.
    pub(crate) fn sdf_lines_worth_compiling(self, samples: u64) -> usize {
        // The lines that take a second, from which the time grows as their power of 1.5; and what a sample loses, in seconds.
        let (in_a_second, lost) = match self.kind {
            Kind::Software => (60.0, 4e-6),
            Kind::Integrated => (600.0, 5e-8),
            Kind::Desktop | Kind::DataCentre => (600.0, 3e-9),
        };
        // Past some 1,000 lines, lavapipe takes minutes.
        (in_a_second * (2.0 + lost * samples as f64).powf(2.0 / 3.0).min(14.0)) as usize
    }

    /// Whether a grid's finest level would take longer to prune than it saves on so many samples.
    pub(crate) fn prunes_coarsely(self, samples: u64) -> bool {
        self.is_software() && samples < 1 << 18
    }

    pub(crate) fn samples_in_a_dispatch(self) -> u32 {
        self.dispatch_limit.map(NonZeroU32::get).unwrap_or(match self.kind {
            Kind::Integrated => 1 << 20,
            Kind::Desktop => 1 << 23,
            Kind::Software | Kind::DataCentre => u32::MAX,
        })
    }

    /// Enough to fill the adapter after most have ended. On a CPU, few enough to stay in its cache.
    pub(crate) fn paths_in_a_batch(self) -> u32 {
        let most = self.dispatch_limit.map(NonZeroU32::get).unwrap_or(match self.kind {
            Kind::Software => 1 << 16,
            Kind::Integrated => 1 << 18,
            Kind::Desktop => 1 << 20,
            Kind::DataCentre => u32::MAX,
        });
        most.min(u32::from(u16::MAX) * WAVEFRONT_GROUP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_data_centre_card_traces_what_is_built_and_others_only_what_is_dense() {
        let traces = |kind, instanced_triangles, triangles_to_build| {
            let work = Workload { samples: 1 << 22, instanced_triangles, distinct_triangles: 1000, triangles_to_build };
            Hardware { kind, dispatch_limit: None }.traces_faster(work)
        };
        assert!(traces(Kind::DataCentre, 1000, 0) && !traces(Kind::DataCentre, 1000, 1000));
        assert!(!traces(Kind::Desktop, 20_000_000, 0) && traces(Kind::Desktop, 100_000_000, 70_000));
        assert!(!traces(Kind::Software, 100_000_000, 5_000_000));
    }
}
