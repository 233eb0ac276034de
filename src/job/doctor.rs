//! Tests whether this machine can render and encode.

use crate::base::diagnostic::Result;
use crate::eval::Shot;
use crate::media::encoder_names;
use crate::render::{Renderer, adapter_names};
use crate::report::Report;
use crate::scene::Scene;

/// Lists this machine's adapters and encoders, and tests the chosen adapter with a small render.
pub fn doctor(adapter: Option<&str>) -> Result<Report> {
    let adapters = adapter_names()?;
    let mut renderer = Renderer::new(adapter)?;
    let mut scene = Scene::open("builtin:box")?;
    scene.set("output.size", "64x64")?;
    renderer.render(&Shot::new(&scene)?, 1)?;

    let version = env!("CARGO_PKG_VERSION");
    let threads = rayon::current_num_threads();
    let encoders = encoder_names();
    let mut lines = vec![format!("sweatbox   {version}"), format!("threads    {threads}")];
    lines.extend(adapters.iter().enumerate().map(|(index, name)| format!("adapter {index}  {name}")));
    lines.push(format!("encoders   {}", encoders.join(", ")));
    lines.push(format!("rendering  works on {}", renderer.adapter()));
    let fields = serde_json::json!({
        "sweatbox": version,
        "threads": threads,
        "adapters": adapters,
        "adapter": renderer.adapter(),
        "encoders": encoders,
    });
    Ok(Report::new(lines, fields))
}
