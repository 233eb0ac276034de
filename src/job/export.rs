//! Exports a job's frames as geometry.

use super::builder::Job;
use super::deliverables::refuse_overwriting_inputs;
use crate::base::diagnostic::{Error, Result, Warnings};
use crate::base::pattern::Pattern;
use crate::export;

impl Job<'_> {
    /// Exports meshes as `.obj` frames, joints as one `.csv`, or the baked animation as one `.glb`.
    pub fn export(&self) -> Result<()> {
        let frames = self.frames.as_slice();
        self.shot.require_frames(frames)?;
        let patterns = self
            .outputs
            .iter()
            .map(|path| Pattern::of_path(path, &self.shot.plan.tokens))
            .collect::<Result<Vec<_>>>()?;
        if patterns.is_empty() {
            return Err(Error::input("there is no output").help("add -o mesh.####.obj, -o joints.csv or -o baked.glb"));
        }
        let mut warnings = Warnings::default();
        for pattern in &patterns {
            export::check(self.shot, frames, pattern, &mut warnings)?;
            refuse_overwriting_inputs(&self.shot.plan, pattern, &self.frames)?;
        }
        self.send_warnings(&warnings)?;
        let on_frame_done = self.start_progress(0, patterns.len() * frames.len());
        patterns
            .iter()
            .try_for_each(|pattern| export::write(self.shot, frames, pattern, self.has_rotations, &on_frame_done))
    }
}
