//! Whether this machine can do the work.

use crate::base::diagnostic::Result;
use crate::eval::Shot;
use crate::render::{Renderer, adapter_names};
use crate::report::Report;
use crate::scene::Scene;

/// Lists the adapters and encoders here, and proves the chosen adapter with a small render.
pub fn doctor(adapter: Option<&str>) -> Result<Report> {
    let (adapters, encoders) = (adapter_names()?, crate::media::encoder_names());
    let mut renderer = Renderer::new(adapter)?;
    let mut scene = Scene::open("builtin:box")?;
    scene.set("output.size", "64x64")?;
    renderer.render(&Shot::new(&scene)?, 1)?;

    let (version, threads) = (env!("CARGO_PKG_VERSION"), rayon::current_num_threads());
    let mut lines = vec![format!("sweatbox   {version}"), format!("threads    {threads}")];
    lines.extend(adapters.iter().enumerate().map(|(index, name)| format!("adapter {index}  {name}")));
    lines.push(format!("encoders   {}", encoders.join(", ")));
    lines.push(format!("rendering  works on {}", renderer.adapter()));
    let fields = serde_json::json!({ "sweatbox": version, "threads": threads, "adapters": adapters, "adapter": renderer.adapter(), "encoders": encoders });
    Ok(Report::new(lines, fields))
}
