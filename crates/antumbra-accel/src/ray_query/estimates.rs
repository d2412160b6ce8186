//! What a driver's acceleration structures cost, which wgpu does not report.

use wgpu::{AdapterInfo, Backend};

/// The bytes that a TLAS build uploads for each entry, with ray queries on `backend`.
pub fn instance_record_bytes(backend: Backend) -> u64 {
    match backend {
        // `MTLIndirectAccelerationStructureInstanceDescriptor`
        Backend::Metal => 72,
        // `VkAccelerationStructureInstanceKHR` and `D3D12_RAYTRACING_INSTANCE_DESC`
        _ => 64,
    }
}

/// Estimated sizes on one adapter, in bytes. docs/shadows.md says where the figures come from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimates {
    /// For each entry of a TLAS's capacity.
    pub(crate) tlas_entry: f64,
    pub(crate) blas_triangle: f64,
}

impl Estimates {
    pub(crate) fn of(adapter: &AdapterInfo) -> Self {
        let tlas_entry = if adapter.backend == Backend::Metal { 288.5 } else { 240.0 };
        Self { tlas_entry, blas_triangle: 104.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_movers_upload_360_bytes_on_metal_and_320_elsewhere() {
        let bytes = [Backend::Metal, Backend::Vulkan, Backend::Dx12].map(|backend| 5 * instance_record_bytes(backend));
        assert_eq!(bytes, [360, 320, 320]);
    }
}
