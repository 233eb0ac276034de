//! The comparison as a page: the worst spots, each with a close-up under every method.

use super::{Comparison, Spot};
use crate::base::math::mean_scale;
use crate::eval::Frame;
use crate::model::picture::Picture;
use crate::model::{CameraView, Lens};
use crate::report::page::{Figure, Page};
use glam::{Affine3A, Vec3};
use std::io;

impl Comparison<'_> {
    /// A square view of a spot on its frame, from outside the skin there.
    pub(crate) fn close_up(&self, spot: &Spot, frame: &Frame) -> CameraView {
        let (extreme, baked) = (&spot.extreme, self.methods[0].baked);
        let posed = baked.displayed(self.methods[0].shot, extreme.frame);
        let radius = 0.75
            * self.gauge.bones.surroundings(&self.gauge.model.skeleton, extreme.joint)
            * mean_scale(&posed.world_from_model.matrix3);
        // Away from the body's middle too, so that the trunk does not get in the way.
        let outward = (extreme.place - baked.motion.anchor(&posed)).with_y(0.0).normalize_or_zero();
        let to_camera =
            (0.6 * extreme.normal.normalize_or_zero() + 0.5 * outward - frame.view.forward()).normalize_or(Vec3::Z);
        let projection = Lens::default().projection(1.0);
        let position = extreme.place + to_camera * radius / projection.half_extent.x;
        CameraView {
            world_from_camera: Affine3A::from_rotation_translation(CameraView::facing(-to_camera), position),
            projection,
        }
    }

    /// `spots` comes with a picture for each method.
    pub(crate) fn html(&self, spots: &[(Spot, Vec<Picture>)]) -> io::Result<String> {
        let mut page = Page::new(&format!("Skinning of {}", self.name));
        let table = self.method_table();
        page.table(&table[0], table[1..].iter().cloned());
        self.notes().iter().for_each(|note| page.text("p", note));

        let frames = [self.differences[0].frame, self.differences[self.differences.len() - 1].frame];
        let volumes: Vec<Vec<(i32, f32)>> = self
            .methods
            .iter()
            .map(|method| method.volumes.iter().filter_map(|&(frame, ratio)| Some((frame, 100.0 * ratio?))).collect())
            .collect();
        let range = volumes
            .iter()
            .flatten()
            .fold([99.0_f32, 101.0], |[least, most], point| [least.min(point.1), most.max(point.1)]);
        let gaps: Vec<(i32, f32)> = self.differences.iter().map(|most| (most.frame, 1000.0 * most.value)).collect();
        let gap_plot =
            Figure::plot(frames, [0.0, gaps.iter().map(|gap| gap.1).fold(1.0, f32::max)], &[], &[("animated", &gaps)]);
        let volume_plots = self.methods.iter().zip(&volumes).map(|(method, volumes)| {
            (Figure::plot(frames, range, &[], &[("animated", volumes)]), format!("Volume under {}, %", method.name))
        });
        page.figures(volume_plots.chain([(gap_plot, "Largest difference, mm".to_owned())]));

        for (rank, (spot, pictures)) in spots.iter().enumerate() {
            let (joint, fault) = (spot.extreme.joint, if spot.is_collapse { "collapses" } else { "bulges" });
            page.text(
                "h2",
                &format!("{}. {} {fault} on frame {}", rank + 1, self.joint_name(joint), spot.extreme.frame),
            );
            let [part, vertex] = spot.extreme.vertex;
            let weights = self.gauge.model.parts[part].skinned().into_iter().flat_map(|(skin, influences)| {
                influences
                    .of(vertex)
                    .iter()
                    .map(|each| format!("{} {:.2}", self.joint_name(skin.joints[each.joint as usize]), each.weight))
            });
            page.text(
                "p",
                &format!("The vertex in the middle has the weights {}.", weights.collect::<Vec<_>>().join(", ")),
            );
            let figures = self.methods.iter().zip(pictures).map(|(method, picture)| {
                let worst = method.joints.get(&joint).map_or(0.0, |both| both[usize::from(!spot.is_collapse)].value);
                Ok((Figure::picture(picture)?, format!("{}: {:+.0}% at its worst", method.name, 100.0 * worst)))
            });
            page.figures(figures.collect::<io::Result<Vec<_>>>()?);
        }
        Ok(page.finish())
    }
}
