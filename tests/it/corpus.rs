//! Real files made by other people, found through `SWEATBOX_CORPUS`.

use crate::support::*;
use std::path::{Path, PathBuf};

pub fn corpus(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("SWEATBOX_CORPUS").expect("SWEATBOX_CORPUS is not set")).join("corpus").join(file)
}

fn models_under(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| models_under(entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| ["glb", "gltf"].iter().any(|known| extension == *known)) => {
            vec![path]
        }
        Err(_) => Vec::new(),
    }
}

#[test]
#[ignore = "needs SWEATBOX_CORPUS"]
fn every_model_renders_whole_and_framed() {
    let models = models_under(corpus(""));
    assert!(models.len() > 50);
    for model in models {
        let shot = shot(&model, &["output.size=320x180", "stage.floor=false", "stage.background=transparent"]);
        let frames = shot.frames();
        let drawn = [0, frames.as_slice().len() / 2].map(|index| {
            let picture = render(&shot, frames.as_slice()[index]);
            let on_border = |at: usize| [0, 319].contains(&(at % 320)) || [0, 179].contains(&(at / 320));
            assert!(
                picture.pixels().iter().enumerate().all(|(at, pixel)| pixel[3] == 0 || !on_border(at)),
                "{model:?} is cut off"
            );
            picture.pixels().iter().filter(|pixel| pixel[3] > 0).count()
        });
        assert!(drawn[0].max(drawn[1]) > 100, "{model:?} shows {drawn:?} pixels");
    }
}
