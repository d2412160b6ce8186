use std::sync::Mutex;

use wgpu::{Adapter, AdapterInfo, Backends, DeviceType, Features};

use crate::{FLOOR, gaps, short_limits};

const ADVICE: &str = "Install your GPU's current driver or, to render without a GPU, lavapipe from Mesa 25 or later \
                      (conda-forge: mesa-lavapipe and libvulkan-loader; Debian 12: mesa-vulkan-drivers from backports)";

/// An open device that meets the [`FLOOR`], with the adapter's full limits, and with ray queries, timestamps and BC textures where
/// the adapter has them. On lavapipe it has subgroups too, for the compute tracer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// Ask its `features` for which of the optional ones it has.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// What it was opened on.
    pub adapter: Adapter,
    /// The adapter's instance, which a window's surface must be made from.
    pub instance: wgpu::Instance,
}

/// Why no device was opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The machine has no adapter at all.
    #[error("no graphics adapter was found. {ADVICE}")]
    NoAdapter,
    /// No adapter has the name that was asked for.
    #[error("no adapter is called {name:?}; there is {}", found.join(", "))]
    NoSuchAdapter {
        /// The name.
        name: String,
        /// The adapters that there are.
        found: Vec<String>,
    },
    /// The best adapter is below the [`FLOOR`], or has [limits that are short](short_limits).
    #[error("the adapter {adapter} lacks {}. {ADVICE}", gaps.join(", "))]
    BelowFloor {
        /// Its name and driver.
        adapter: String,
        /// All that it lacks.
        gaps: Vec<&'static str>,
    },
    /// The driver refused.
    #[error("the adapter cannot be opened: {0}")]
    Refused(#[from] wgpu::RequestDeviceError),
}

impl Gpu {
    /// Opens the best of the [`adapters`] whose name or [class](adapter_class) contains `name`, in any case. Without a
    /// name, `WGPU_ADAPTER_NAME` serves as one.
    ///
    /// # Errors
    ///
    /// If there is no such adapter, if that lacks a feature or a limit of the floor, or if its driver refuses.
    pub fn open(name: Option<&str>) -> Result<Self, OpenError> {
        let name = name.map(str::to_owned).or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
        let (instance, adapters) = enumerate();
        let is_named = |adapter: &&Adapter| {
            let info = adapter.get_info();
            format!("{} {}", info.name, adapter_class(&info)).to_lowercase().contains(&name.to_lowercase())
        };
        let Some(adapter) = adapters.iter().find(is_named) else {
            let found: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
            return Err(if found.is_empty() { OpenError::NoAdapter } else { OpenError::NoSuchAdapter { name, found } });
        };
        let (info, gaps) = (adapter.get_info(), all_gaps(adapter));
        if !gaps.is_empty() {
            return Err(OpenError::BelowFloor { adapter: format!("{} ({})", info.name, info.driver_info), gaps });
        }
        tracing::debug!("opening {} ({}) on {}", info.name, info.driver_info, info.backend);

        #[expect(unsafe_code)]
        // SAFETY: wgpu asks this of anyone who uses ray queries, as its own checks of them may have holes. The
        // conformance suite runs them under the Vulkan validation layers.
        let experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
        let mut optional =
            Features::EXPERIMENTAL_RAY_QUERY | Features::TIMESTAMP_QUERY | Features::TEXTURE_COMPRESSION_BC;
        optional.set(Features::SUBGROUP, adapter_class(&info) == "lavapipe");
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("antumbra"),
            required_features: FLOOR | (adapter.features() & optional),
            required_limits: adapter.limits(),
            experimental_features,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))?;
        Ok(Self { device, queue, adapter: adapter.clone(), instance })
    }
}

/// Every adapter that wgpu's `WGPU_*` variables allow, the best first: those that meet the [`FLOOR`] before those that
/// do not, and GPUs before software.
pub fn adapters() -> Vec<Adapter> {
    enumerate().1
}

fn all_gaps(adapter: &Adapter) -> Vec<&'static str> {
    [gaps(adapter.features()), short_limits(&adapter.limits())].concat()
}

fn enumerate() -> (wgpu::Instance, Vec<Adapter>) {
    // NVIDIA's Vulkan driver can deadlock while several threads load it at once.
    static LOADING: Mutex<()> = Mutex::new(());
    let _alone = LOADING.lock();
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Indirect draws come from our own culling pass, so checking them would only add a pass to each frame.
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    let order = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
    adapters.sort_by_key(|adapter| {
        let kind = adapter.get_info().device_type;
        (!all_gaps(adapter).is_empty(), order.iter().position(|listed| *listed == kind).unwrap_or(order.len()))
    });
    (instance, adapters)
}

/// The group of adapters that draw the same pixels: `lavapipe`, or a backend and a vendor, such as `vulkan-nvidia`.
pub fn adapter_class(info: &AdapterInfo) -> String {
    if info.name.starts_with("llvmpipe") {
        return "lavapipe".to_owned();
    }
    let vendor = match info.vendor {
        0x1002 => "amd",
        0x10de => "nvidia",
        0x13b5 => "arm",
        0x1414 => "microsoft",
        0x5143 => "qualcomm",
        0x8086 => "intel",
        // Metal gives no vendor number.
        _ if info.name.starts_with("Apple") => "apple",
        other => &format!("{other:04x}"),
    };
    format!("{}-{vendor}", info.backend)
}
