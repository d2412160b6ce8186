use antumbra_frame::Tracer;
use antumbra_gpu::{OpenError, adapter_class, gaps, short_limits};

use crate::output::say;
use crate::{Result, Verdict};

pub(crate) fn scenes() -> Result<Verdict> {
    antumbra_scenes::all().try_for_each(|scene| say(format_args!("{:<15} {}", scene.name, scene.summary)))?;
    Ok(Verdict::Passed)
}

pub(crate) fn adapters() -> Result<Verdict> {
    let adapters = antumbra_gpu::adapters();
    if adapters.is_empty() {
        return Err(OpenError::NoAdapter.into());
    }
    for adapter in adapters {
        let (info, features) = (adapter.get_info(), adapter.features());
        let (class, tracer, gaps) = (
            adapter_class(&info),
            Tracer::best_on(features, &info).name(),
            [gaps(features), short_limits(&adapter.limits())].concat().join(", "),
        );
        let gaps = if gaps.is_empty() { "none" } else { &gaps };
        say(format_args!(
            "{}: {}, driver {}; class {class}; tracer {tracer}; gaps: {gaps}",
            info.name, info.backend, info.driver_info
        ))?;
    }
    Ok(Verdict::Passed)
}

pub(crate) fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "antumbra", &mut script);
    say(String::from_utf8_lossy(&script)).map(|()| Verdict::Passed)
}
