//! Writes analyses and comparisons to files. This is not in `report`, because an HTML page has rendered pictures.

use crate::base::diagnostic::{Error, Result};
use crate::base::files;
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::compose::thumbnail;
use crate::render::Renderer;
use crate::report::{Analysis, Comparison, Report};
use crate::scene::Overlay;
use std::path::Path;

/// The longer side of a thumbnail in pixels. It is enough to read the overlays, and keeps the page small.
const THUMBNAIL_SIDE: u32 = 768;
/// The side of a square close-up in pixels. Several of them share one row of the page.
const CLOSE_UP_SIDE: u32 = 512;

impl Analysis<'_> {
    /// Writes `.json`, `.csv`, JUnit `.xml` or one self-contained `.html` page to each path. `adapter` draws the page's thumbnails.
    pub fn write(&self, paths: &[impl AsRef<Path>], adapter: Option<&str>) -> Result<()> {
        let first = self.shots.first().ok_or_else(|| Error::input("there is no shot to report on"))?;
        for pattern in checked_patterns(paths, &first.shot.plan.tokens, &["json", "csv", "xml", "html"])? {
            let path = pattern.path(0);
            match pattern.extension().as_str() {
                "json" => write_json(&path, &self.report())?,
                "xml" => files::write_whole(&path, |out| out.write_all(self.junit_xml().as_bytes()))?,
                "csv" => files::write_whole(&path, |out| self.write_csv(out))?,
                _ => self.write_page(&path, adapter)?,
            }
        }
        Ok(())
    }

    fn write_page(&self, path: &Path, adapter: Option<&str>) -> Result<()> {
        let mut renderer = Renderer::new(adapter)?;
        let mut pictures_by_shot = Vec::new();
        for analysed in &self.shots {
            let shot = analysed.shot;
            let [width, height] = shot.plan.view_size();
            let size = [width, height].map(|side| (side * THUMBNAIL_SIDE / width.max(height)).max(1));
            let mut pictures = Vec::new();
            for shown in analysed.thumbnails() {
                let sheet = thumbnail(
                    shot,
                    &shot.frame(shown.frame)?,
                    size,
                    &[&Overlay::PHYSICS[..], &[Overlay::Findings]].concat(),
                );
                pictures.push((renderer.draw(&sheet)?, shown));
            }
            pictures_by_shot.push(pictures);
        }
        files::write_whole(path, |out| out.write_all(self.html(&pictures_by_shot)?.as_bytes()))
    }
}

impl Comparison<'_> {
    /// Writes `.json` or one self-contained `.html` page to each path. `adapter` draws the page's close-ups.
    pub fn write(&self, paths: &[impl AsRef<Path>], adapter: Option<&str>) -> Result<()> {
        for pattern in checked_patterns(paths, &self.plan.tokens, &["json", "html"])? {
            let path = pattern.path(0);
            match pattern.extension().as_str() {
                "json" => write_json(&path, &self.report())?,
                _ => self.write_page(&path, adapter)?,
            }
        }
        Ok(())
    }

    fn write_page(&self, path: &Path, adapter: Option<&str>) -> Result<()> {
        let mut renderer = Renderer::new(adapter)?;
        let close_ups = self.close_ups(|close_up| renderer.draw(&close_up.sheet(CLOSE_UP_SIDE)))?;
        files::write_whole(path, |out| out.write_all(self.html(&close_ups)?.as_bytes()))
    }
}

/// Checks all paths at once, so that a bad one is reported before any file is written.
fn checked_patterns(paths: &[impl AsRef<Path>], tokens: &PathTokens, extensions: &[&str]) -> Result<Vec<Pattern>> {
    paths.iter().map(|path| Pattern::single(path.as_ref(), tokens, extensions)).collect()
}

fn write_json(path: &Path, report: &Report) -> Result<()> {
    files::write_whole(path, |out| writeln!(out, "{}", report.to_json()))
}
