//! The comparison in words: a table of the methods, and notes. The terminal and the page both show these.

use super::json;
use super::measure::{Comparison, Extreme, MeasuredMethod};
use crate::report::document::{Report, columns};

pub const METHOD_HEADER: [&str; 4] = ["method", "volume", "worst collapse", "worst bulge"];
/// A smaller change of volume than this would be printed as 0%.
const MIN_PRINTED_CHANGE: f32 = 0.005;
/// The text names this many joints with stray weights. The JSON has them all.
const MAX_STRAY_NOTES: usize = 5;

impl Comparison<'_> {
    /// A summary, whose JSON has every deformed.
    pub fn report(&self) -> Report {
        let mut table = vec![METHOD_HEADER.map(str::to_owned).to_vec()];
        table.extend(self.method_rows());
        let mut lines = columns(&table);
        lines.extend(self.notes());
        Report::new(lines, json::fields(self))
    }

    pub(super) fn method_rows(&self) -> Vec<Vec<String>> {
        let row = |method: &MeasuredMethod| {
            let collapses = method.joints.values().map(|extremes| extremes.collapse);
            let bulges = method.joints.values().map(|extremes| extremes.bulge);
            vec![method.name.to_owned(), volume_range(method), self.worst(collapses, -1.0), self.worst(bulges, 1.0)]
        };
        self.methods.iter().map(row).collect()
    }

    /// Describes the largest loss of volume if `sign` is -1, and the largest gain if it is 1.
    fn worst(&self, extremes: impl Iterator<Item = Extreme>, sign: f32) -> String {
        match extremes.max_by(|a, b| (sign * a.value).total_cmp(&(sign * b.value))) {
            Some(Extreme { value, joint, frame, .. }) if sign * value >= MIN_PRINTED_CHANGE => {
                format!("{:+.0}% at {}, frame {frame}", 100.0 * value, self.joint_name(joint))
            }
            _ => "none".into(),
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.methods.len() > 1
            && let Some(&Extreme { value, joint, frame, .. }) = self.largest_difference()
        {
            let joint = self.joint_name(joint);
            notes.push(format!("The methods differ by up to {:.1} mm, at {joint} on frame {frame}.", 1000.0 * value));
        }
        if self.metrics.is_open() {
            notes.push(
                "The skin is open, so volumes are approximate: holes are capped, and overlapping layers each count."
                    .into(),
            );
        }
        let unnormalised = self.unnormalised_vertices();
        if unnormalised > 0 {
            notes.push(format!("The weights of {unnormalised} vertices do not sum to 1."));
        }
        let unweighted = self.unweighted_vertices();
        if unweighted > 0 {
            notes.push(format!("{unweighted} vertices have no weight."));
        }
        for stray in self.strays.iter().take(MAX_STRAY_NOTES) {
            let joint = self.joint_name(stray.joint);
            let noun = if stray.vertices == 1 { "vertex" } else { "vertices" };
            notes.push(format!(
                "{joint} moves {} {noun} from up to {:.2} m away, with weights up to {:.2}.",
                stray.vertices, stray.farthest, stray.heaviest
            ));
        }
        notes
    }
}

fn volume_range(method: &MeasuredMethod) -> String {
    let ratios = || method.volumes.iter().filter_map(|&(_, ratio)| ratio);
    match ratios().reduce(f32::min).zip(ratios().reduce(f32::max)) {
        Some((min, max)) => format!("{:.1}% to {:.1}%", 100.0 * min, 100.0 * max),
        None => "none".into(),
    }
}
