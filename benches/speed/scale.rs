//! Heavy meshes and crowds at 1080p.

use crate::measure::ROUNDS;
use crate::peers::Race;
use std::path::Path;

pub fn run(folder: &Path) {
    let column = |triangles| {
        Race::new(crate::loading::column(folder, triangles), [[-1.5, 1.4, 4.8], [-1.0, 1.4, 4.8], [0.0, 0.9, 0.0]], 7)
    };
    let [heavy, _] = column(1_000_000).against_three(folder, "1,000,000 skinned triangles", ROUNDS);
    println!("    {:.1} times the time of 100,000", heavy.milliseconds / column(100_000).alone(folder).milliseconds);

    assert!(
        crate::sweatbox(folder, "export", "builtin:mannequin".as_ref(), "-o mannequin.glb")
            .output()
            .expect("the export")
            .status
            .success()
    );
    let crowd = |count: usize| Race {
        places: (0..count)
            .map(|index| [(index % 10) as f32 * 1.2 - 5.4, 0.0, 5.4 - (index / 10) as f32 * 1.2])
            .collect(),
        ..Race::new(folder.join("mannequin.glb"), [[-6.0, 6.0, 18.0], [-5.0, 6.0, 18.0], [0.0, 0.5, 0.0]], 5)
    };
    let [hundred, _] = crowd(100).against_three(folder, "100 mannequins", ROUNDS);
    println!("    {:.1} times the time of 10", hundred.milliseconds / crowd(10).alone(folder).milliseconds);
}
