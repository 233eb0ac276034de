//! Measures the speed and the memory of the release binary. `scripts/bench` runs it, and `docs/performance.md` has
//! the results.

#[path = "../../tests/it/alembic_writer.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod alembic_writer;
#[path = "../../tests/it/builder.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod builder;
mod column;
mod dailies;
mod farm;
mod growth;
mod interior;
mod loading;
mod measure;
mod peers;
mod physics;
mod playblast;
mod posing;
mod production;
mod published;
mod scale;
mod sequence;
mod serial;
mod shapes;
mod skinning;
mod support;

use std::path::Path;

type Benchmark = fn(&Path);

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let benchmarks: [(&str, Benchmark); _] = [
        ("production", production::run),
        ("playblast", playblast::run),
        ("scale", scale::run),
        ("growth", growth::run),
        ("loading", loading::run),
        ("physics", physics::run),
        ("skinning", skinning::run),
        ("dailies", dailies::run),
        ("farm", farm::run),
        ("sequence", sequence::run),
        ("published", published::run),
        ("posing", posing::run),
        ("shapes", shapes::run),
    ];
    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            println!("\n{name}");
            run(tempfile::tempdir().expect("a scratch folder").path());
        }
    }
}
