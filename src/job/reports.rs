//! Reports to files. A page needs pictures, and so a renderer.

use crate::base::diagnostic::{Error, Result};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::compose::thumbnail;
use crate::render::Renderer;
use crate::report::{Analysis, Comparison};
use crate::scene::Overlay;
use std::path::Path;

const THUMBNAIL_SIDE: u32 = 768;
const CLOSE_UP_SIDE: u32 = 512;

impl Analysis<'_> {
    /// Writes `.json`, `.csv` or one self-contained `.html` page to each path. `adapter` draws the page's thumbnails.
    pub fn write(&self, paths: &[impl AsRef<Path>], adapter: Option<&str>) -> Result<()> {
        let name = &self.shots.first().ok_or_else(|| Error::input("there is no shot to report on"))?.shot.plan.name;
        for pattern in patterns(paths, name, &["json", "csv", "html"])? {
            let path = pattern.path(0);
            match pattern.extension().as_str() {
                "json" => write_text(&path, Ok(self.report().to_json() + "\n"))?,
                "csv" => files::write_whole(&path, |out| self.write_csv(out))?,
                _ => {
                    let (mut renderer, mut pictures) = (Renderer::new(adapter)?, Vec::new());
                    for analysed in &self.shots {
                        let (shot, full) = (analysed.shot, analysed.shot.plan.view_size());
                        let size = full.map(|side| (side * THUMBNAIL_SIDE / full[0].max(full[1])).max(1));
                        let rendered = analysed.thumbnails().into_iter().map(|shown| {
                            Ok((
                                renderer.draw(&thumbnail(shot, &shot.frame(shown.frame)?, size, &Overlay::PHYSICS))?,
                                shown,
                            ))
                        });
                        pictures.push(rendered.collect::<Result<Vec<_>>>()?);
                    }
                    write_text(&path, self.html(&pictures))?;
                }
            }
        }
        Ok(())
    }
}

impl Comparison<'_> {
    /// Writes `.json` or one self-contained `.html` page to each path. `adapter` draws the page's close-ups.
    pub fn write(&self, paths: &[impl AsRef<Path>], adapter: Option<&str>) -> Result<()> {
        for pattern in patterns(paths, self.name, &["json", "html"])? {
            if pattern.extension() == "json" {
                write_text(&pattern.path(0), Ok(self.report().to_json() + "\n"))?;
                continue;
            }
            let (mut renderer, mut spots) = (Renderer::new(adapter)?, Vec::new());
            for spot in self.spots() {
                let close_ups = self.methods.iter().map(|method| {
                    let mut frame = method.shot.frame(spot.extreme.frame)?;
                    frame.view = self.close_up(&spot, &frame);
                    renderer.draw(&thumbnail(method.shot, &frame, [CLOSE_UP_SIDE; 2], &[]))
                });
                let close_ups = close_ups.collect::<Result<Vec<_>>>()?;
                spots.push((spot, close_ups));
            }
            write_text(&pattern.path(0), self.html(&spots))?;
        }
        Ok(())
    }
}

/// All are checked before any is written.
fn patterns(paths: &[impl AsRef<Path>], shot: &str, formats: &[&str]) -> Result<Vec<Pattern>> {
    paths.iter().map(|path| Pattern::single(path.as_ref(), shot, formats)).collect()
}

fn write_text(path: &Path, text: std::io::Result<String>) -> Result<()> {
    files::write_whole(path, |out| out.write_all(text?.as_bytes()))
}
