//! How a composition arc renames prims, as in OpenUSD's `PcpMapFunction`.

use crate::import::usd::layer::path;

/// Pairs of a source path and its target. A path moves with its nearest ancestor that is listed.
#[derive(Clone, Debug, Default)]
pub struct PathMap(Vec<[String; 2]>);

const SOURCE: usize = 0;
const TARGET: usize = 1;

impl PathMap {
    pub fn identity() -> Self {
        Self::default().keeping_others()
    }

    /// Neither path may hold a variant selection.
    pub fn with(mut self, source: &str, target: &str) -> Self {
        self.0.retain(|pair| pair[SOURCE] != source);
        self.0.push([source.to_owned(), target.to_owned()]);
        self
    }

    /// Makes the paths that are not listed keep their names. Otherwise they have none on the other side.
    pub fn keeping_others(self) -> Self {
        self.with("/", "/")
    }

    pub fn to_target(&self, source: &str) -> Option<String> {
        self.moved(source, SOURCE, TARGET)
    }

    pub fn to_source(&self, target: &str) -> Option<String> {
        self.moved(target, TARGET, SOURCE)
    }

    fn moved(&self, path: &str, from: usize, to: usize) -> Option<String> {
        let nearest = |path: &str, side: usize| {
            self.0.iter().filter(|pair| path::below(path, &pair[side]).is_some()).max_by_key(|pair| pair[side].len())
        };
        let pair = nearest(path, from)?;
        let moved = path::rebase(path, &pair[from], &pair[to])?;
        // No two paths may get the same name.
        (nearest(&moved, to)?[to] == pair[to]).then_some(moved)
    }

    pub fn inverse(&self) -> Self {
        Self(self.0.iter().map(|[source, target]| [target.clone(), source.clone()]).collect())
    }

    /// This map, and then `outer`.
    pub fn then(&self, outer: &Self) -> Self {
        let own = self.0.iter().filter_map(|[source, target]| Some([source.clone(), outer.to_target(target)?]));
        let outers = outer.0.iter().filter_map(|[source, target]| Some([self.to_source(source)?, target.clone()]));
        let mut pairs: Vec<_> = own.chain(outers).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self(pairs)
    }
}
