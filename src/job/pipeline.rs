//! Evaluates, draws and writes frames at the same time, on separate threads.
//!
//! The queues between the threads are short, so memory does not grow with the length of a shot. A thread that fails
//! closes its queues, which stops the others.

use super::sinks::Sink;
use super::stills::{RenderedFrame, StillWriter};
use super::threads::is_thread_limited;
use super::timings::{Phase, Timings};
use crate::base::diagnostic::Result;
use crate::compose::Composer;
use crate::eval::Shot;
use crate::media::Drawing;
use crate::model::picture::{FloatPixel, LinearPicture, Picture};
use crate::render::draw::Sheet;
use crate::render::{Renderer, SheetInFlight};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{Builder, Scope, ScopedJoinHandle};

/// More threads than this that compress stills would only wait for the disk.
const MAX_STILL_THREADS: usize = 8;
/// One waiting frame is enough to keep the next thread busy.
const QUEUE_LENGTH: usize = 1;
/// A movie encoder takes longer on some frames than on others, so its queue has room for one more.
const SINK_QUEUE_LENGTH: usize = 2;

/// A frame's number, with what to draw for it.
type ComposedFrame = (i32, Sheet);
type WriterQueue = SyncSender<Arc<RenderedFrame>>;

/// A frame that the device is drawing.
struct SubmittedFrame {
    number: i32,
    sheet: Sheet,
    picture: Option<SheetInFlight<[u8; 4]>>,
    float_picture: Option<SheetInFlight<FloatPixel>>,
    linear_picture: Option<SheetInFlight<LinearPicture>>,
}

pub struct FramePipeline<'a> {
    pub shot: &'a Shot,
    pub frames: &'a [i32],
    pub stills: &'a StillWriter<'a>,
    pub timings: &'a Timings,
    /// It is called once for each frame, when every output has that frame.
    pub on_frame_done: &'a (dyn Fn() + Sync),
}

impl FramePipeline<'_> {
    pub fn run(&self, renderer: &mut Renderer, sinks: &mut [Sink]) -> Result<()> {
        if is_thread_limited() { self.run_serially(renderer, sinks) } else { self.run_overlapped(renderer, sinks) }
    }

    fn run_serially(&self, renderer: &mut Renderer, sinks: &mut [Sink]) -> Result<()> {
        for composed in self.compose_frames()? {
            let submitted = self.submit(renderer, composed?, !sinks.is_empty())?;
            let frame = self.read_back(renderer, submitted)?;
            self.write_stills(&frame)?;
            for sink in sinks.iter_mut() {
                self.write_to_sink(sink, &frame)?;
            }
            (self.on_frame_done)();
        }
        Ok(())
    }

    /// Draws on the calling thread. One thread evaluates, several write stills, and each sink has one of its own.
    fn run_overlapped(&self, renderer: &mut Renderer, sinks: &mut [Sink]) -> Result<()> {
        std::thread::scope(|scope| {
            let (sender, composed_frames) = sync_channel(QUEUE_LENGTH);
            let mut threads = vec![spawn(scope, "evaluate", move || self.send_composed_frames(&sender))];

            let mut still_queues = Vec::new();
            for _ in 0..rayon::current_num_threads().div_ceil(2).min(MAX_STILL_THREADS) {
                let (sender, receiver) = sync_channel(QUEUE_LENGTH);
                threads
                    .push(spawn(scope, "stills", move || self.write_queue(receiver, |frame| self.write_stills(frame))));
                still_queues.push(sender);
            }
            let mut sink_queues = Vec::new();
            for sink in sinks {
                let (sender, receiver) = sync_channel(SINK_QUEUE_LENGTH);
                threads.push(spawn(scope, "movie", move || {
                    self.write_queue(receiver, |frame| self.write_to_sink(sink, frame))
                }));
                sink_queues.push(sender);
            }

            let mut result = self.draw_frames(renderer, composed_frames, still_queues, sink_queues);
            for thread in threads {
                let thread_result = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                result = result.and(thread_result);
            }
            result
        })
    }

    fn send_composed_frames(&self, queue: &SyncSender<Result<ComposedFrame>>) -> Result<()> {
        for composed in self.compose_frames()? {
            if queue.send(composed).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// The still threads get frames in rotation, and every sink gets every frame in order.
    /// The queues are taken by value, so that they close on return.
    fn draw_frames(
        &self,
        renderer: &mut Renderer,
        composed_frames: Receiver<Result<ComposedFrame>>,
        still_queues: Vec<WriterQueue>,
        sink_queues: Vec<WriterQueue>,
    ) -> Result<()> {
        let mut in_flight = VecDeque::new();
        for still_queue in still_queues.iter().cycle() {
            for composed in composed_frames.iter().take(renderer.frames_in_flight() - in_flight.len()) {
                in_flight.push_back(self.submit(renderer, composed?, !sink_queues.is_empty())?);
            }
            let Some(oldest) = in_flight.pop_front() else { break };
            let frame = Arc::new(self.read_back(renderer, oldest)?);
            // This thread must keep no reference, because the writer that drops the last one reports the frame.
            let references = std::iter::repeat_n(frame, sink_queues.len() + 1);
            for (queue, frame) in sink_queues.iter().chain([still_queue]).zip(references) {
                // A closed queue means that its writer has failed. That thread returns the error.
                if queue.send(frame).is_err() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Writes the frames of a queue until it closes.
    fn write_queue(
        &self,
        queue: Receiver<Arc<RenderedFrame>>,
        mut write: impl FnMut(&RenderedFrame) -> Result<()>,
    ) -> Result<()> {
        for frame in queue {
            write(&frame)?;
            let was_last_writer = Arc::into_inner(frame).is_some();
            if was_last_writer {
                (self.on_frame_done)();
            }
        }
        Ok(())
    }

    fn compose_frames(&self) -> Result<impl Iterator<Item = Result<ComposedFrame>>> {
        let mut composer = self.timings.measure(Phase::Evaluate, || Composer::new(self.shot))?;
        Ok(self.frames.iter().map(move |&number| {
            let sheet = self.timings.measure(Phase::Evaluate, || composer.sheet(number))?;
            Ok((number, sheet))
        }))
    }

    fn submit(
        &self,
        renderer: &mut Renderer,
        (number, sheet): ComposedFrame,
        has_sinks: bool,
    ) -> Result<SubmittedFrame> {
        let needs = |drawing| self.stills.pending_formats(number).any(|format| format.drawing() == drawing);
        self.timings.measure(Phase::Draw, || {
            let picture = (has_sinks || needs(Drawing::Bytes)).then(|| renderer.submit(&sheet)).transpose()?;
            let float_picture = needs(Drawing::Float).then(|| renderer.submit(&sheet)).transpose()?;
            let linear_picture = needs(Drawing::Linear).then(|| renderer.submit_linear(&sheet)).transpose()?;
            Ok(SubmittedFrame { number, sheet, picture, float_picture, linear_picture })
        })
    }

    fn read_back(&self, renderer: &mut Renderer, submitted: SubmittedFrame) -> Result<RenderedFrame> {
        let SubmittedFrame { number, sheet, picture, float_picture, linear_picture } = submitted;
        self.timings.measure(Phase::Draw, || {
            Ok(RenderedFrame {
                number,
                picture: picture.map(|picture| renderer.finish(&sheet, picture).map(Picture::from)).transpose()?,
                float_picture: float_picture.map(|picture| renderer.finish(&sheet, picture)).transpose()?,
                linear_picture: linear_picture.map(|picture| renderer.finish_linear(&sheet, picture)).transpose()?,
                plate: sheet.plate.clone(),
            })
        })
    }

    fn write_stills(&self, frame: &RenderedFrame) -> Result<()> {
        self.timings.measure(Phase::Stills, || self.stills.write(frame))
    }

    fn write_to_sink(&self, sink: &mut Sink, frame: &RenderedFrame) -> Result<()> {
        let Some(picture) = &frame.picture else { return Ok(()) };
        self.timings.measure(Phase::Movies, || sink.push(frame.number, picture))
    }
}

/// The name tells the threads apart in a profile.
fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    name: &str,
    work: impl FnOnce() -> Result<()> + Send + 'scope,
) -> ScopedJoinHandle<'scope, Result<()>> {
    Builder::new().name(name.to_owned()).spawn_scoped(scope, work).expect("the system can start a thread")
}
