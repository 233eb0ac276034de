//! How the cost of loading grows with the size of a skinned `.glb`.

use crate::column::column;
use crate::measure::medians;
use crate::support::sweatbox;
use std::path::Path;

pub fn run(folder: &Path) {
    let sizes = [100_000, 1_000_000];
    let costs = medians(sizes.map(|triangles| sweatbox(folder, "check", &column(folder, triangles), "")));
    for (triangles, cost) in sizes.iter().zip(costs) {
        println!("  {triangles:9} triangles  {:.3} s  {:.0} MB", cost.seconds, cost.peak_megabytes);
    }
    let [small, large] = costs;
    println!(
        "  ten times the triangles: {:.1} times the time, {:.1} times the memory",
        large.seconds / small.seconds,
        large.peak_megabytes / small.peak_megabytes
    );
}
