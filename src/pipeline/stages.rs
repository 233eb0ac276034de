//! Evaluating, rendering and encoding, overlapped on threads with short queues between them, so that
//! memory does not grow with the length of a shot. A stage that fails closes its queues, which stops the rest.

use super::compose::Composer;
use crate::diagnostic::Result;
use crate::draw::Sheet;
use crate::eval::Shot;
use crate::output::Movie;
use crate::picture::Picture;
use crate::render::Renderer;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// Frames on the device at once: it draws the next while the last is read back.
const IN_FLIGHT: usize = 2;
/// More threads than this compressing stills would only wait for the disk.
const MOST_STILL_WRITERS: usize = 8;

type Rendered = Arc<(i32, Picture)>;
type Writer<'a> = Box<dyn FnMut(i32, &Picture) -> Result<()> + Send + 'a>;

pub fn run<'a>(
    shot: &Shot,
    frames: &[i32],
    renderer: &mut Renderer,
    write_stills: &'a (dyn Fn(i32, &Picture) -> Result<()> + Sync),
    movies: &'a mut [Movie],
    frame_done: &(dyn Fn() + Sync),
) -> Result<()> {
    // Whichever writer is last with a frame reports it.
    let release = |frame: Rendered| Arc::into_inner(frame).into_iter().for_each(|_| frame_done());
    std::thread::scope(|scope| {
        let (to_renderer, sheets) = sync_channel(1);
        scope.spawn(move || {
            let mut composer = Composer::new(shot);
            frames.iter().try_for_each(|&number| to_renderer.send((number, composer.sheet(number))).ok())
        });

        let mut writers = Vec::new();
        let mut start_writer = |mut write: Writer<'a>, waiting: usize| {
            let (sender, receiver) = sync_channel::<Rendered>(waiting);
            writers.push(scope.spawn(move || {
                receiver.into_iter().try_for_each(|frame| write(frame.0, &frame.1).map(|()| release(frame)))
            }));
            sender
        };
        let still_writers = rayon::current_num_threads().div_ceil(2).min(MOST_STILL_WRITERS);
        let stills: Vec<_> = (0..still_writers).map(|_| start_writer(Box::new(write_stills), 1)).collect();
        let movies: Vec<_> =
            movies.iter_mut().map(|movie| start_writer(Box::new(|_, picture| movie.push(picture)), 2)).collect();

        let rendered = render_all(renderer, sheets, stills, movies);
        let written =
            writers.into_iter().map(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        written.fold(rendered, Result::and)
    })
}

/// Stills are dealt out among their writers, and every movie gets every frame in order.
fn render_all(
    renderer: &mut Renderer,
    sheets: Receiver<(i32, Sheet)>,
    stills: Vec<SyncSender<Rendered>>,
    movies: Vec<SyncSender<Rendered>>,
) -> Result<()> {
    let mut sheets = sheets.into_iter();
    let mut in_flight = VecDeque::new();
    for still_writer in stills.iter().cycle() {
        for (number, sheet) in sheets.by_ref().take(IN_FLIGHT - in_flight.len()) {
            in_flight.push_back((number, renderer.submit(&sheet)?));
        }
        let Some((number, oldest)) = in_flight.pop_front() else { break };
        let copies: Vec<_> =
            std::iter::repeat_n(Arc::new((number, renderer.finish(oldest)?)), movies.len() + 1).collect();
        // A closed queue means that its writer has failed, and has the error to report.
        if movies.iter().chain([still_writer]).zip(copies).any(|(writer, copy)| writer.send(copy).is_err()) {
            break;
        }
    }
    Ok(())
}
