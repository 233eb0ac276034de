//! An analysis to files. A page needs thumbnails, and so a renderer.

use super::compose::Composer;
use crate::diagnostic::{Error, Result};
use crate::files;
use crate::pattern::Pattern;
use crate::render::Renderer;
use crate::report::Analysis;
use crate::scene::Overlay;
use std::path::Path;

const FORMATS: [&str; 3] = ["json", "csv", "html"];
const THUMBNAIL_WIDTH: u32 = 768;

impl Analysis<'_> {
    /// Writes `.json`, `.csv` or one self-contained `.html` page to each path. `adapter` draws the page's thumbnails.
    pub fn write(&self, paths: &[impl AsRef<Path>], adapter: Option<&str>) -> Result<()> {
        let name = &self.shots.first().ok_or_else(|| Error::input("there is no shot to report on"))?.shot.plan.name;
        let patterns =
            paths.iter().map(|path| Pattern::single(path.as_ref(), name, &FORMATS)).collect::<Result<Vec<_>>>()?;
        for pattern in patterns {
            let path = pattern.path(0);
            match pattern.extension().as_str() {
                "json" => files::write_whole(&path, |out| writeln!(out, "{}", self.report().to_json()))?,
                "csv" => files::write_whole(&path, |out| self.write_csv(out))?,
                _ => {
                    let mut renderer = Renderer::new(adapter)?;
                    let mut pictures = Vec::new();
                    for analysed in &self.shots {
                        let mut composer = Composer::thumbnails(analysed.shot, THUMBNAIL_WIDTH, &Overlay::PHYSICS);
                        let rendered = analysed.thumbnails().into_iter().map(|thumbnail| {
                            renderer.draw(&composer.sheet(thumbnail.frame)).map(|picture| (thumbnail, picture))
                        });
                        pictures.push(rendered.collect::<Result<Vec<_>>>()?);
                    }
                    files::write_whole(&path, |out| out.write_all(self.html(&pictures)?.as_bytes()))?;
                }
            }
        }
        Ok(())
    }
}
