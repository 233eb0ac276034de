//! An evaluated frame to a sheet of draw lists.

use super::plate::Plates;
use crate::base::color::Color;
use crate::base::diagnostic::Result;
use crate::compose::overlay::{self, BurnIns, Graphs};
use crate::eval::{Evaluator, Frame, Shot};
use crate::render::draw::{Canvas, DrawList, Label, LabelStyle, Panel, Pen, Sheet, pixel_scale};
use crate::scene::{Look, Overlay};
use glam::{UVec2, Vec2};

/// With more than this, the order of drawing matters more than drawing instances together.
const MANY_MESHES: usize = 16;
const LABEL: Color = Color::hex(0xFF_FFFF);

/// Turns a shot's frames into sheets, in rising order.
pub struct Composer<'a> {
    shot: &'a Shot,
    /// Each panel's label and shot; the shot itself where it has no views.
    panels: Vec<(&'a str, &'a Shot, Evaluator<'a>)>,
    graphs: Graphs,
    burn_ins: Option<BurnIns<'a>>,
    plates: Option<Plates<'a>>,
}

impl<'a> Composer<'a> {
    pub fn new(shot: &'a Shot) -> Result<Self> {
        let views = shot.views.iter().map(|view| (view.label.as_str(), &view.content));
        let panels = views
            .chain(shot.views.is_empty().then_some(("", shot)))
            .map(|(label, shot)| (label, shot, Evaluator::new(shot)))
            .collect();
        Ok(Self {
            shot,
            panels,
            graphs: Graphs::new(shot),
            burn_ins: BurnIns::new(shot),
            plates: Plates::open(&shot.plan)?,
        })
    }

    pub fn sheet(&mut self, number: i32) -> Result<Sheet> {
        let plan = &self.shot.plan;
        let (area, size, scale) = (plan.panel_area(), plan.view_size(), pixel_scale(plan.size));
        let mut sheet = Sheet { fonts: plan.dailies.fonts.clone(), ..Sheet::blank(plan.size, Graphs::BACKGROUND) };
        sheet.plate = self.plates.as_mut().map(|plates| plates.picture(number)).transpose()?;
        let [top, bottom] = self.burn_ins.as_ref().map_or([0.0; 2], BurnIns::margins);
        let margins = |corner: [u32; 2], size: [u32; 2]| {
            [top - corner[1] as f32, bottom - (plan.size[1] as f32 - (corner[1] + size[1]) as f32)]
                .map(|margin| margin.max(0.0))
        };
        let mut insets = Vec::new();
        let places: Vec<([u32; 2], u32)> =
            (0..self.panels.len() as u32).map(|index| plan.layout.panel(index, area, number)).collect();
        for (index, ((label, shot, evaluator), &(corner, first_column))) in
            self.panels.iter_mut().zip(&places).enumerate()
        {
            // In a wipe, a view shows up to where the next one starts.
            let end = places.get(index + 1).filter(|next| next.0 == corner).map_or(size[0], |next| next.1);
            let frame = evaluator.frame(number);
            let mut canvas = Canvas::new(frame.view, size, scale);
            canvas.band = [first_column as f32, end as f32];
            canvas.margins = margins(corner, size);
            if !label.is_empty() && end > first_column {
                canvas.title(*label, LABEL, (first_column + end) as f32 / 2.0);
            }
            let mut list = draw_list(shot, &frame, size, None, &mut canvas);
            if first_column > 0 {
                let edge = [0.0, size[1] as f32].map(|y| canvas.at_pixel(Vec2::new(first_column as f32, y)));
                canvas.path(Pen::new(LABEL, 4.0).when_hidden(1.0), &edge);
                list.shapes.append(&mut canvas.shapes);
            }
            canvas.labels.retain(|label| (first_column as f32..=end as f32).contains(&label.at.x));
            if index == 0 && plan.turntable.as_ref().is_some_and(|turntable| turntable.has_balls) {
                let balls = overlay::reference_balls(shot, &list);
                let (gap, lift) = ((16.0 * scale) as u32, canvas.margins[1] as u32 + balls.size[1]);
                insets.push(Panel { is_inset: true, ..Panel::new(balls, [gap, size[1].saturating_sub(lift + gap)]) });
            }
            // A plate belongs to the shot's own camera.
            let shows_plate = sheet.plate.is_some() && shot.cameras.witness_view(&shot.plan, number).is_none();
            list.background = if shows_plate { Color::TRANSPARENT } else { list.background };
            sheet.add(Panel { first_column, shows_plate, ..Panel::new(list, corner) }, canvas.labels);
        }
        if area != plan.size {
            let size = [area[0], (plan.size[1] - area[1]).saturating_sub(bottom as u32).max(1)];
            let mut canvas = Canvas::flat(size, scale);
            self.graphs.draw(number, &mut canvas);
            let labels = std::mem::take(&mut canvas.labels);
            sheet.add(Panel::new(DrawList::flat(size, Graphs::BACKGROUND, canvas), [0, area[1]]), labels);
        }
        sheet.panels.extend(insets);
        self.burn_ins.iter().for_each(|burn_ins| burn_ins.draw(number, &mut sheet));
        Ok(sheet)
    }
}

impl Sheet {
    /// `labels` are in the panel's own pixels.
    fn add(&mut self, panel: Panel, labels: Vec<Label>) {
        self.labels.extend(
            labels.into_iter().map(|label| Label { at: label.at + UVec2::from(panel.corner).as_vec2(), ..label }),
        );
        self.panels.push(panel);
    }
}

/// One frame alone, at a size of its own, for a report. `overlays` replaces those of the actors that move.
pub fn thumbnail(shot: &Shot, frame: &Frame, size: [u32; 2], overlays: &[Overlay]) -> Sheet {
    let mut canvas = Canvas::new(frame.view, size, pixel_scale(size));
    let list = draw_list(shot, frame, size, Some(overlays), &mut canvas);
    canvas.labels.retain(|label| label.style != LabelStyle::Bare);
    let blank = Sheet::blank(size, list.background);
    Sheet { panels: vec![Panel::new(list, [0, 0])], labels: canvas.labels, ..blank }
}

/// Takes the canvas's shapes, and leaves its labels.
fn draw_list(
    shot: &Shot,
    frame: &Frame,
    size: [u32; 2],
    overlays: Option<&[Overlay]>,
    canvas: &mut Canvas,
) -> DrawList {
    let meshes = overlay::draw(shot, frame, overlays, canvas);
    let (plan, number) = (&shot.plan, frame.number);
    let background =
        if plan.look_at(number) == Look::Silhouette { plan.stage.light_background } else { plan.stage.background };
    let mut list = DrawList {
        size,
        view: frame.view,
        background,
        floor: shot.staging.floor(plan, number),
        lighting: shot.staging.lighting(plan, number),
        quality: plan.quality,
        meshes,
        shapes: std::mem::take(&mut canvas.shapes),
    };
    // Near things first, so that what they hide is never shaded.
    let view = list.view;
    if list.meshes.len() > MANY_MESHES {
        let depth = |mesh: &crate::render::draw::MeshDraw| view.depth(mesh.world_from_vertices.translation.into());
        list.meshes.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    }
    if plan.stage.floor_tilt != glam::Quat::IDENTITY {
        list.move_world(crate::base::math::turn_about(
            glam::Vec3::Y * shot.staging.floor_height,
            plan.stage.floor_tilt.inverse(),
        ));
    }
    list
}
