//! Lays out the whole picture of a frame: a panel for each view, the graphs, and the burn-ins.

use super::draw_list::draw_list;
use super::graphs::Graphs;
use super::legend::ActorBoxes;
use super::overlay::BurnIns;
use super::plate::Plates;
use super::reference_balls::reference_balls;
use super::view_movie::MovieView;
use crate::base::color::Color;
use crate::base::diagnostic::{Result, Warnings};
use crate::eval::{Evaluator, Frame, Shot};
use crate::render::draw::{Canvas, Decal, DrawList, Label, LabelStyle, Panel, Pen, Rect, Sheet, pixel_scale};
use crate::scene::{Overlay, Plan};
use glam::{UVec2, Vec2};

const TITLE: Color = Color::hex(0xFF_FFFF);
const WIPE_EDGE: Pen = Pen::new(TITLE, 4.0).when_hidden(1.0);
/// The gap between the reference balls and the panel's edges, in pixels of a 1080p picture.
const INSET_GAP: f32 = 16.0;

/// Turns a shot's frames into sheets. Ask for them in rising order, since a movie plate is read forwards.
pub struct Composer<'a> {
    shot: &'a Shot,
    /// One for each view of the scene. A shot without views has one, which shows the shot itself.
    viewports: Vec<Viewport<'a>>,
    movies: Vec<MovieView<'a>>,
    graphs: Graphs,
    burn_ins: Option<BurnIns<'a>>,
    plates: Option<Plates<'a>>,
}

/// What one panel shows.
struct Viewport<'a> {
    title: &'a str,
    shot: &'a Shot,
    evaluator: Evaluator<'a>,
    actor_boxes: ActorBoxes<'a>,
}

/// What the panels of one frame collect together.
#[derive(Default)]
struct Shared {
    /// The legend's entries so far, since each is shown only once.
    legend: Vec<(String, Color)>,
    /// These go over the mask.
    blocks: Vec<Decal>,
}

/// Where one panel is on one frame, in pixels.
struct PanelPlace {
    /// The panel's top left corner on the sheet.
    corner: [u32; 2],
    /// The panel shows its columns from `first_column` up to `end_column`. Only a wipe hides any.
    first_column: u32,
    end_column: u32,
    /// How much of the panel's top and bottom is covered by burn-ins.
    margins: [f32; 2],
}

impl<'a> Composer<'a> {
    pub fn new(shot: &'a Shot) -> Result<Self> {
        let size = shot.plan.view_size();
        let mut viewports: Vec<_> =
            shot.views.iter().map(|view| Viewport::new(&view.label, &view.content, size)).collect();
        if viewports.is_empty() {
            viewports.push(Viewport::new("", shot, size));
        }
        let plates = Plates::open(&shot.plan)?;
        let movies = MovieView::open_all(&shot.plan, &mut Warnings::default())?;
        Ok(Self { shot, viewports, movies, graphs: Graphs::new(shot), burn_ins: BurnIns::new(shot), plates })
    }

    pub fn sheet(&mut self, number: i32) -> Result<Sheet> {
        let plan = &self.shot.plan;
        let mut sheet = Sheet { fonts: plan.dailies.fonts.clone(), ..Sheet::blank(plan.size, Graphs::BACKGROUND) };
        sheet.view = plan.view_transform();
        if let Some(plates) = &mut self.plates {
            sheet.plate = Some(plates.frame(number)?);
        }

        let places: Vec<_> =
            (0..self.viewports.len() + self.movies.len()).map(|index| self.panel_place(index, number)).collect();
        let mut shared = Shared::default();
        let mut viewports = self.viewports.iter_mut();
        for (index, place) in places.iter().enumerate() {
            if let Some(movie) = self.movies.iter_mut().find(|movie| movie.view.panel == index) {
                add_movie_panel(movie, plan, number, place, &mut sheet)?;
            } else if let Some(viewport) = viewports.next() {
                viewport.add_panel(plan, number, place, &mut shared, &mut sheet)?;
            }
        }
        if plan.panel_area() != plan.size {
            self.add_graphs(number, &mut sheet);
        }
        if plan.turntable.as_ref().is_some_and(|turntable| turntable.has_balls) {
            self.add_reference_balls(&places, &mut sheet);
        }
        if let Some(burn_ins) = &self.burn_ins {
            burn_ins.draw(number, &mut sheet);
        }
        sheet.decals.extend(shared.blocks);
        Ok(sheet)
    }

    /// How many pixels the burn-ins cover at the top and at the bottom of the sheet.
    fn burn_in_margins(&self) -> [f32; 2] {
        self.burn_ins.as_ref().map_or([0.0; 2], BurnIns::margins)
    }

    fn panel_place(&self, index: usize, number: i32) -> PanelPlace {
        let plan = &self.shot.plan;
        let [width, height] = plan.view_size();
        let layout = |index: usize| plan.layout.panel(index as u32, plan.panel_area(), number);
        let (corner, first_column) = layout(index);

        // In a wipe the panels lie on each other, and each one ends where the next starts.
        let next = (index + 1 < self.viewports.len() + self.movies.len()).then(|| layout(index + 1));
        let end_column = match next {
            Some((next_corner, next_column)) if next_corner == corner => next_column,
            _ => width,
        };

        let [top, bottom] = self.burn_in_margins();
        let room_above = corner[1] as f32;
        let room_below = plan.size[1] as f32 - (corner[1] + height) as f32;
        let margins = [(top - room_above).max(0.0), (bottom - room_below).max(0.0)];
        PanelPlace { corner, first_column, end_column, margins }
    }

    /// Adds the strip of graphs between the panels and the bottom burn-ins.
    fn add_graphs(&self, number: i32, sheet: &mut Sheet) {
        let plan = &self.shot.plan;
        let [width, top] = plan.panel_area();
        let [_, bottom_margin] = self.burn_in_margins();
        let size = [width, (plan.size[1] - top).saturating_sub(bottom_margin as u32).max(1)];
        sheet.reserved.push(Rect::new(UVec2::new(0, top).as_ivec2(), UVec2::from(size).as_ivec2()));
        let mut canvas = Canvas::flat(size, pixel_scale(plan.size));
        self.graphs.draw(number, &mut canvas);
        let labels = std::mem::take(&mut canvas.labels);
        let panel = Panel::new(DrawList::flat(size, Graphs::BACKGROUND, canvas), [0, top]);
        add_with_labels(sheet, Panel { is_overlay: true, ..panel }, labels);
    }

    /// Adds the reference balls in the bottom left corner of the first panel that shows the scene.
    fn add_reference_balls(&self, places: &[PanelPlace], sheet: &mut Sheet) {
        let plan = &self.shot.plan;
        let index = sheet.panels.iter().position(|panel| panel.picture.is_none()).unwrap_or(0);
        let place = &places[index];
        let balls = reference_balls(self.viewports[0].shot, &sheet.panels[index].list);
        let gap = (INSET_GAP * pixel_scale(plan.size)) as u32;
        let top = plan.view_size()[1].saturating_sub(place.margins[1] as u32 + balls.size[1] + gap);
        sheet.panels.push(Panel {
            is_inset: true,
            ..Panel::new(balls, [place.corner[0] + place.first_column + gap, place.corner[1] + top])
        });
    }
}

impl<'a> Viewport<'a> {
    fn new(title: &'a str, shot: &'a Shot, size: [u32; 2]) -> Self {
        Self { title, shot, evaluator: Evaluator::for_pictures(shot), actor_boxes: ActorBoxes::new(shot, size) }
    }

    /// `plan` is the plan of the whole picture, which sets the size of every panel.
    fn add_panel(
        &mut self,
        plan: &Plan,
        number: i32,
        place: &PanelPlace,
        shared: &mut Shared,
        sheet: &mut Sheet,
    ) -> Result<()> {
        let &PanelPlace { corner, first_column, end_column, .. } = place;
        let size = plan.view_size();
        let frame = self.evaluator.frame(number)?;
        let mut canvas = Canvas::new(frame.view, size, pixel_scale(plan.size));
        place.prepare(self.title, &mut canvas);

        let mut list = draw_list(self.shot, &frame, size, None, &mut canvas);
        place.draw_wipe_edge(size, &mut canvas);
        list.shapes.append(&mut canvas.shapes);
        canvas.labels.retain(|label| (first_column as f32..=end_column as f32).contains(&label.at.x));
        let offset = UVec2::from(corner).as_ivec2();
        for &(mut rect, color) in &canvas.blocks {
            rect.min.x = rect.min.x.max(first_column as i32);
            rect.max.x = rect.max.x.min(end_column as i32);
            shared.blocks.push(Decal::block(rect.moved(offset), color));
            sheet.reserved.push(rect.moved(offset));
        }
        let legend = canvas.take_legend(&mut shared.legend);
        if !legend.entries.is_empty() {
            sheet.legends.push(self.actor_boxes.inform(legend, number, offset));
        }

        // The plate was filmed through the shot's own camera, so it does not fit a witness camera.
        let shows_plate = sheet.plate.is_some() && self.shot.cameras.witness_view(&self.shot.plan, number).is_none();
        if shows_plate {
            list.background = Color::TRANSPARENT;
        }
        add_with_labels(sheet, Panel { first_column, shows_plate, ..Panel::new(list, corner) }, canvas.labels);
        // Trails and onion skins read other frames of a cache.
        self.shot.check_caches()
    }
}

impl PanelPlace {
    /// Tells a new canvas which part of it shows, and gives it its title.
    fn prepare(&self, title: &str, canvas: &mut Canvas) {
        canvas.band = [self.first_column as f32, self.end_column as f32];
        canvas.margins = self.margins;
        if !title.is_empty() && self.end_column > self.first_column {
            canvas.title(title, TITLE, (self.first_column + self.end_column) as f32 / 2.0);
        }
    }

    fn draw_wipe_edge(&self, size: [u32; 2], canvas: &mut Canvas) {
        if self.first_column > 0 {
            let edge = [0.0, size[1] as f32].map(|y| canvas.at_pixel(Vec2::new(self.first_column as f32, y)));
            canvas.path(WIPE_EDGE, &edge);
        }
    }
}

fn add_movie_panel(
    movie: &mut MovieView,
    plan: &Plan,
    number: i32,
    place: &PanelPlace,
    sheet: &mut Sheet,
) -> Result<()> {
    let size = plan.view_size();
    let mut canvas = Canvas::flat(size, pixel_scale(plan.size));
    place.prepare(&movie.view.label, &mut canvas);
    place.draw_wipe_edge(size, &mut canvas);
    let labels = std::mem::take(&mut canvas.labels);
    let panel = Panel::new(DrawList::flat(size, Color::TRANSPARENT, canvas), place.corner);
    let picture = Some(movie.picture(number)?);
    add_with_labels(sheet, Panel { first_column: place.first_column, picture, is_overlay: true, ..panel }, labels);
    Ok(())
}

/// `labels` are placed in the panel's own pixels.
fn add_with_labels(sheet: &mut Sheet, panel: Panel, labels: Vec<Label>) {
    let corner = UVec2::from(panel.corner).as_vec2();
    sheet.labels.extend(labels.into_iter().map(|label| Label { at: label.at + corner, ..label }));
    sheet.panels.push(panel);
}

/// Lays out one frame for a report, without views or burn-ins. `overlays` replaces those of the actors that move.
pub fn thumbnail(shot: &Shot, frame: &Frame, size: [u32; 2], overlays: &[Overlay]) -> Sheet {
    let mut canvas = Canvas::new(frame.view, size, pixel_scale(size));
    let list = draw_list(shot, frame, size, Some(overlays), &mut canvas);
    canvas.labels.retain(|label| label.style != LabelStyle::Bare);
    let blank = Sheet { view: shot.plan.view_transform(), ..Sheet::blank(size, list.background) };
    let decals = canvas.blocks.iter().map(|&(rect, color)| Decal::block(rect, color)).collect();
    let legends = vec![canvas.take_legend(&mut Vec::new())];
    Sheet { panels: vec![Panel::new(list, [0, 0])], decals, labels: canvas.labels, legends, ..blank }
}
