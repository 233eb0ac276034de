//! The comparison as an HTML page, with plots and a close-up of each of the worst spots under every method.

use super::measure::{Comparison, Extreme, MeasuredMethod};
use super::spots::Spot;
use super::text::METHOD_HEADER;
use crate::base::time::FrameRange;
use crate::model::picture::Picture;
use crate::report::page;
use crate::report::plot::SvgPlot;
use maud::{Markup, html};
use std::io;

/// The plots cover at least these ranges, so that rounding errors are not blown up to look like faults.
const MIN_VOLUME_RANGE_PERCENT: [f32; 2] = [99.0, 101.0];
const MIN_DIFFERENCE_RANGE_MM: f32 = 1.0;

impl Comparison<'_> {
    /// Each of `spots` comes with a close-up for each method.
    pub(crate) fn html(&self, spots: &[(Spot, Vec<Picture>)]) -> io::Result<String> {
        let body = html! {
            (page::table(&METHOD_HEADER, self.method_rows()))
            @for note in self.notes() {
                p { (note) }
            }
            (self.plots())
            @for (index, (spot, close_ups)) in spots.iter().enumerate() {
                (self.spot_section(index + 1, spot, close_ups)?)
            }
        };
        Ok(page::document(&format!("Skinning of {}", self.plan.name), body))
    }

    /// Plots each method's volume on one shared scale, and then the largest difference between the methods.
    fn plots(&self) -> Markup {
        let frames =
            FrameRange { first: self.differences[0].frame, last: self.differences[self.differences.len() - 1].frame };
        let plot = |range: [f32; 2], points: &[(i32, f32)]| {
            SvgPlot { frames, range, animated: points, physical: &[], flights: &[] }.markup()
        };

        let volumes: Vec<_> = self.methods.iter().map(volumes_in_percent).collect();
        let widen = |[min, max]: [f32; 2], &(_, value): &(i32, f32)| [min.min(value), max.max(value)];
        let range = volumes.iter().flatten().fold(MIN_VOLUME_RANGE_PERCENT, widen);
        let mut plots = Vec::new();
        for (method, volumes) in self.methods.iter().zip(&volumes) {
            plots.push((plot(range, volumes), format!("Volume under {}, %", method.name)));
        }

        let millimetres: Vec<_> = self.differences.iter().map(|worst| (worst.frame, 1000.0 * worst.value)).collect();
        let max = millimetres.iter().map(|&(_, value)| value).fold(MIN_DIFFERENCE_RANGE_MM, f32::max);
        plots.push((plot([0.0, max], &millimetres), "Largest difference, mm".to_owned()));
        page::figures(plots)
    }

    fn spot_section(&self, rank: usize, spot: &Spot, close_ups: &[Picture]) -> io::Result<Markup> {
        let Extreme { joint, frame, .. } = spot.extreme;
        let mut figures = Vec::new();
        for (method, close_up) in self.methods.iter().zip(close_ups) {
            let worst = match method.joints.get(&joint) {
                Some(extremes) if spot.is_collapse => extremes.collapse.value,
                Some(extremes) => extremes.bulge.value,
                None => 0.0,
            };
            figures.push((page::picture(close_up)?, format!("{}: {:+.0}% at its worst", method.name, 100.0 * worst)));
        }
        let fault = if spot.is_collapse { "collapses" } else { "bulges" };
        Ok(html! {
            h2 { (rank) ". " (self.joint_name(joint)) " " (fault) " on frame " (frame) }
            p { "The vertex in the middle has the weights " (self.weights_at(&spot.extreme).join(", ")) "." }
            (page::figures(figures))
        })
    }

    /// Gives each joint that moves the vertex, with its weight.
    fn weights_at(&self, extreme: &Extreme) -> Vec<String> {
        let Some((skin, influences)) = self.metrics.model.parts[extreme.part].skinned() else { return Vec::new() };
        let named = influences.of(extreme.vertex).iter().map(|influence| {
            format!("{} {:.2}", self.joint_name(skin.joints[influence.joint as usize]), influence.weight)
        });
        named.collect()
    }
}

fn volumes_in_percent(method: &MeasuredMethod) -> Vec<(i32, f32)> {
    method.volumes.iter().filter_map(|&(frame, ratio)| Some((frame, 100.0 * ratio?))).collect()
}
