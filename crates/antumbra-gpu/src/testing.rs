//! The adapter that this workspace's tests draw on. It is no part of the public API.

use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::{Gpu, adapter_class};

/// `ANTUMBRA_TEST_ADAPTER` if it is set. Otherwise lavapipe on Linux, where cargo's runner provides it, and elsewhere
/// the empty name, which takes the best adapter.
pub fn adapter_name() -> String {
    let usual = if cfg!(target_os = "linux") { "lavapipe" } else { "" };
    std::env::var("ANTUMBRA_TEST_ADAPTER").unwrap_or_else(|_| usual.to_owned())
}

/// Opens that adapter, and panics if it cannot.
pub fn open() -> Gpu {
    // Tests run side by side, so one stays open, and no driver is unloaded while another test loads it.
    static FIRST: LazyLock<Gpu> = LazyLock::new(open_anew);
    match adapter_class(&FIRST.adapter.get_info()).as_str() {
        // The devices of one instance would share its threads.
        "lavapipe" => open_anew(),
        class => {
            if class == "vulkan-nvidia" {
                take_turn();
            }
            reopen(&FIRST, FIRST.device.limits())
        }
    }
}

/// Has the adapter to itself until this thread, which is one test's, ends. NVIDIA's driver deadlocks if several threads create and
/// destroy devices at once.
fn take_turn() {
    static TURN: Mutex<()> = Mutex::new(());
    thread_local!(static HELD: MutexGuard<'static, ()> = TURN.lock().unwrap_or_else(PoisonError::into_inner));
    HELD.with(|_| ());
}

fn open_anew() -> Gpu {
    Gpu::open(Some(&adapter_name()))
        .unwrap_or_else(|error| panic!("{error}\nANTUMBRA_TEST_ADAPTER names the adapter that tests draw on"))
}

/// Whether the running test can try ray queries. If it cannot, this says so. It panics on a lavapipe without them, so
/// that the usual run never loses those tests.
pub fn has_ray_queries(gpu: &Gpu) -> bool {
    let (info, has_them) =
        (gpu.adapter.get_info(), gpu.device.features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY));
    if !has_them {
        assert!(adapter_class(&info) != "lavapipe", "this lavapipe has no ray queries: {}", info.driver_info);
        say_untested(&format!("the ray-query tracer, as {} has no ray queries", info.name));
    }
    has_them
}

/// Says what the running test leaves out. It writes past the harness, which hides what a passing test prints.
pub fn say_untested(what: &str) {
    let line = format!("NOT TESTED in {}: {what}\n", std::thread::current().name().unwrap_or("a test"));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// Another device on the same adapter, with the same features and these limits.
pub fn reopen(gpu: &Gpu, required_limits: wgpu::Limits) -> Gpu {
    #[expect(unsafe_code)]
    // SAFETY: as for the first device, whose features this has.
    let experimental_features = unsafe { wgpu::ExperimentalFeatures::enabled() };
    let required_features = gpu.device.features();
    let asked =
        wgpu::DeviceDescriptor { required_features, required_limits, experimental_features, ..Default::default() };
    let (device, queue) =
        pollster::block_on(gpu.adapter.request_device(&asked)).unwrap_or_else(|error| panic!("{error}"));
    Gpu { device, queue, ..gpu.clone() }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn tests_that_take_turns_never_overlap_and_may_ask_twice() {
        let running = AtomicU32::new(0);
        let test = || {
            take_turn();
            assert_eq!(running.fetch_add(1, Ordering::SeqCst), 0);
            take_turn();
            std::thread::sleep(std::time::Duration::from_millis(5));
            running.fetch_sub(1, Ordering::SeqCst);
        };
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(test))));
    }
}
