//! Evaluating, rendering and encoding, overlapped on threads with short queues between them, so that
//! memory does not grow with the length of a shot. A stage that fails closes its queues, which stops the rest.

use super::sinks::Sink;
use super::stills::{StillWriter, plate_hash};
use super::timings::{Stage, Timings};
use crate::base::diagnostic::Result;
use crate::compose::Composer;
use crate::eval::Shot;
use crate::model::picture::{FloatPixel, Picture, Raster};
use crate::render::draw::Sheet;
use crate::render::{Renderer, SheetInFlight};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

/// Frames on the device at once: it draws the next while the last is read back.
const IN_FLIGHT: usize = 2;
/// More threads than this compressing stills would only wait for the disk.
const MOST_STILL_WRITERS: usize = 8;

/// Overlapping stages keep more threads busy than were asked for. That harms nobody only if all CPUs are ours.
pub fn take_turns() -> bool {
    std::thread::available_parallelism().is_ok_and(|granted| rayon::current_num_threads() < granted.get())
}

/// A frame at the depths that its outputs need. Each is drawn by itself, so that one output never changes another.
pub struct Rendered {
    pub number: i32,
    pub picture: Option<Picture>,
    pub deep: Option<Raster<FloatPixel>>,
    pub plate_hash: u128,
}

struct Drawing {
    number: i32,
    sheet: Sheet,
    picture: Option<SheetInFlight<[u8; 4]>>,
    deep: Option<SheetInFlight<FloatPixel>>,
}

pub struct Stages<'a> {
    pub shot: &'a Shot,
    pub frames: &'a [i32],
    pub stills: &'a StillWriter<'a>,
    pub timings: &'a Timings,
    pub frame_done: &'a (dyn Fn() + Sync),
}

type Writer<'a> = Box<dyn FnMut(&Rendered) -> Result<()> + Send + 'a>;

impl Stages<'_> {
    pub fn run(&self, renderer: &mut Renderer, sinks: &mut [Sink]) -> Result<()> {
        if take_turns() { self.in_turn(renderer, sinks) } else { self.overlapped(renderer, sinks) }
    }

    fn sheets(&self) -> Result<impl Iterator<Item = Result<(i32, Sheet)>>> {
        let mut composer = self.timings.measure(Stage::Evaluate, || Composer::new(self.shot))?;
        Ok(self
            .frames
            .iter()
            .map(move |&number| Ok((number, self.timings.measure(Stage::Evaluate, || composer.sheet(number))?))))
    }

    fn submit(&self, renderer: &mut Renderer, (number, sheet): (i32, Sheet), has_sinks: bool) -> Result<Drawing> {
        let needs = |is_deep: bool| self.stills.formats(number).any(|format| format.is_deep() == is_deep);
        self.timings.measure(Stage::Draw, || {
            let picture = (has_sinks || needs(false)).then(|| renderer.submit(&sheet)).transpose()?;
            let deep = needs(true).then(|| renderer.submit(&sheet)).transpose()?;
            Ok(Drawing { number, sheet, picture, deep })
        })
    }

    fn finish(&self, renderer: &mut Renderer, Drawing { number, sheet, picture, deep }: Drawing) -> Result<Rendered> {
        self.timings.measure(Stage::Draw, || {
            Ok(Rendered {
                number,
                picture: picture.map(|picture| renderer.finish(&sheet, picture).map(Picture::from)).transpose()?,
                deep: deep.map(|deep| renderer.finish(&sheet, deep)).transpose()?,
                plate_hash: plate_hash(sheet.plate.as_deref()),
            })
        })
    }

    fn write_stills(&self, frame: &Rendered) -> Result<()> {
        self.timings.measure(Stage::Stills, || self.stills.write(frame))
    }

    fn feed(&self, sink: &mut Sink, frame: &Rendered) -> Result<()> {
        self.timings
            .measure(Stage::Movies, || frame.picture.iter().try_for_each(|picture| sink.take(frame.number, picture)))
    }

    fn in_turn(&self, renderer: &mut Renderer, sinks: &mut [Sink]) -> Result<()> {
        for sheet in self.sheets()? {
            let drawing = self.submit(renderer, sheet?, !sinks.is_empty())?;
            let frame = self.finish(renderer, drawing)?;
            self.write_stills(&frame)?;
            sinks.iter_mut().try_for_each(|sink| self.feed(sink, &frame))?;
            (self.frame_done)();
        }
        Ok(())
    }

    fn overlapped<'s>(&'s self, renderer: &mut Renderer, sinks: &'s mut [Sink]) -> Result<()> {
        // Whichever writer is last with a frame reports it.
        let release = |frame: Arc<Rendered>| Arc::into_inner(frame).into_iter().for_each(|_| (self.frame_done)());
        std::thread::scope(|scope| {
            let (to_renderer, sheets) = sync_channel(1);
            let mut threads = vec![scope.spawn(move || {
                self.sheets()?.try_for_each(|sheet| to_renderer.send(sheet).ok());
                Ok(())
            })];
            let mut start_writer =
                |mut write: Writer<'s>, waiting: usize| {
                    let (sender, receiver) = sync_channel::<Arc<Rendered>>(waiting);
                    threads.push(scope.spawn(move || {
                        receiver.into_iter().try_for_each(|frame| write(&frame).map(|()| release(frame)))
                    }));
                    sender
                };
            let still_writers = rayon::current_num_threads().div_ceil(2).min(MOST_STILL_WRITERS);
            let stills =
                (0..still_writers).map(|_| start_writer(Box::new(|frame| self.write_stills(frame)), 1)).collect();
            let sinks =
                sinks.iter_mut().map(|sink| start_writer(Box::new(|frame| self.feed(sink, frame)), 2)).collect();
            let rendered = self.render_all(renderer, sheets.into_iter(), stills, sinks);
            let results = threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            results.fold(rendered, Result::and)
        })
    }

    /// Stills are dealt out among their writers, and every sink gets every frame in order.
    fn render_all(
        &self,
        renderer: &mut Renderer,
        mut sheets: impl Iterator<Item = Result<(i32, Sheet)>>,
        stills: Vec<SyncSender<Arc<Rendered>>>,
        sinks: Vec<SyncSender<Arc<Rendered>>>,
    ) -> Result<()> {
        let mut in_flight = VecDeque::new();
        for still_writer in stills.iter().cycle() {
            for sheet in sheets.by_ref().take(IN_FLIGHT - in_flight.len()) {
                in_flight.push_back(self.submit(renderer, sheet?, !sinks.is_empty())?);
            }
            let Some(oldest) = in_flight.pop_front() else { break };
            let copies: Vec<_> =
                std::iter::repeat_n(Arc::new(self.finish(renderer, oldest)?), sinks.len() + 1).collect();
            // A closed queue means that its writer has failed, and has the error to report.
            if sinks.iter().chain([still_writer]).zip(copies).any(|(writer, copy)| writer.send(copy).is_err()) {
                break;
            }
        }
        Ok(())
    }
}
