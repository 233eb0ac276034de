//! Lists the files that a job will write, by kind, and checks them before the first frame is made.

use super::builder::Job;
use super::replaced::warn_of_replaced_movie;
use super::threads::is_thread_limited;
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result, Warning, WarningKind, Warnings, ensure};
use crate::base::files;
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::media::{self, Codec, Container, Drawing, Encoding, MovieRecord, MovieSettings, SoundClip, StillFormat};
use crate::render::draw::Quality;
use crate::scene::{Output, OutputSettings, Place, Plan, Rendition};
use std::collections::HashSet;
use std::path::{Path, PathBuf, absolute};

/// Twelve frames fill a grid of four by three.
const DEFAULT_CONTACT_SHEET_FRAMES: usize = 12;
/// A contact sheet is one picture in memory, and with more frames each would be too small to judge.
const MAX_CONTACT_SHEET_FRAMES: usize = 400;

/// A sequence of frames, a single picture or a contact sheet.
#[derive(Clone)]
pub struct StillOutput {
    pub pattern: Pattern,
    pub format: StillFormat,
    pub rendition: Rendition,
    pub frames: FrameSet,
}

impl StillOutput {
    /// Whether one of its files has this name.
    pub fn writes(&self, name: &str) -> bool {
        if self.pattern.is_sequence() {
            return self.pattern.frame_of(name).is_some_and(|frame| self.frames.contains(frame));
        }
        self.pattern.path(0).file_name().is_some_and(|own| own == name)
    }
}

#[derive(Clone)]
pub struct MovieOutput {
    pub settings: MovieSettings,
    pub rendition: Rendition,
    pub frames: FrameSet,
    /// The frame that the slate shows as a thumbnail. It is `None` if the movie has no slate.
    pub thumbnail_frame: Option<i32>,
}

#[derive(Default)]
pub struct Deliverables {
    pub stills: Vec<StillOutput>,
    pub movies: Vec<MovieOutput>,
    pub contact_sheet: Option<StillOutput>,
}

impl Deliverables {
    /// `size` and `has_alpha` describe the frames that the outputs will get, unless one has a size of its own.
    pub fn new(job: &Job, size: [u32; 2], has_alpha: bool, warnings: &mut Warnings) -> Result<Self> {
        job.shot.require_frames(job.frames.as_slice())?;
        if let Some([index, count]) = job.shard {
            ensure!((1..=count).contains(&index), "a shard's index must be from 1 to the number of shards");
        }
        let outputs = requested_outputs(job)?;
        let contact_sheet = requested_contact_sheet(job)?;

        let mut deliverables = Self::default();
        for request in &outputs {
            deliverables.add(job, request, size, has_alpha).map_err(|error| request.locate(error))?;
        }
        deliverables.check_movies(&job.shot.plan, warnings)?;
        if let Some(request) = &contact_sheet {
            deliverables.contact_sheet =
                Some(contact_sheet_output(job, request).map_err(|error| request.locate(error))?);
        }
        if job.shard.is_some_and(|[_, count]| count > 1) && deliverables.sink_frames().is_some() {
            let message =
                "a shard cannot write a movie or a contact sheet, because the shards would overwrite each other";
            return Err(
                Error::input(message).help("render frames with -o name.####.png, and then run `sweatbox encode`")
            );
        }
        for movie in &deliverables.movies {
            warn_of_replaced_movie(&movie.settings, &movie.frames, &job.shot.plan, warnings);
        }
        deliverables.warn_of_what_stills_lose(&job.shot.plan, has_alpha, warnings);
        Ok(deliverables)
    }

    /// Adds the output as stills or as a movie. An output that gets none of the job's frames is left out.
    fn add(&mut self, job: &Job, request: &OutputRequest, size: [u32; 2], has_alpha: bool) -> Result<()> {
        let OutputRequest { pattern, settings: OutputSettings { encoding, rendition, .. }, .. } = request;
        let plan = &job.shot.plan;
        let Some(shard_frames) = job.shard_frames() else { return Ok(()) };
        let is_included = |&frame: &i32| encoding.has_handles || plan.cut().contains(frame);
        let Some(frames) = FrameSet::collect(shard_frames.as_slice().iter().copied().filter(is_included)) else {
            return Ok(());
        };
        refuse_overwriting_inputs(plan, pattern, &frames)?;
        match StillFormat::from_extension(&pattern.extension(), encoding) {
            Some(format) => {
                // All shards write to the same pattern, so it must have room for the whole job's frames.
                let all_frames = if job.shard.is_some() { &job.frames } else { &frames };
                pattern.require_room_for(all_frames.as_slice().len())?;
                self.stills.push(StillOutput {
                    pattern: pattern.clone(),
                    format,
                    rendition: rendition.clone(),
                    frames,
                });
            }
            None => self.movies.push(movie_output(job, request, frames, size, has_alpha)?),
        }
        Ok(())
    }

    /// A chosen codec applies to the movies that can hold it. It is an error if none of them can.
    fn check_movies(&self, plan: &Plan, warnings: &mut Warnings) -> Result<()> {
        for MovieOutput { settings, .. } in &self.movies {
            settings.check(warnings)?;
            if let Some(codec) = settings.encoding.codec
                && self.movies.iter().all(|movie| movie.settings.codec != codec)
                && !is_for_other_movie(codec, &settings.path, plan)
            {
                let error = Error::input(format!("this kind of file cannot hold {}", name_of(codec)));
                let help = format!("write a .{} file", codec.containers()[0].extension());
                return Err(error.help(help).in_file(&settings.path));
            }
        }
        Ok(())
    }

    fn warn_of_what_stills_lose(&self, plan: &Plan, has_alpha: bool, warnings: &mut Warnings) {
        // A farm task writes only frames, but the scene's movie is encoded from them later.
        let is_movie = |output: &Output| {
            StillFormat::from_extension(&output.pattern.extension(), &output.settings.encoding).is_none()
        };
        let has_movie = !self.movies.is_empty() || plan.delivery.outputs.iter().any(is_movie);
        let has_slate_or_sound = plan.dailies.slate.is_some() || plan.dailies.audio.is_some();
        if has_slate_or_sound && !has_movie && !self.stills.is_empty() {
            let warning =
                Warning::new(WarningKind::LostSound, "a slate and sound go only into movies, and no movie is written");
            warnings.push(warning.help("`sweatbox encode` makes one from the frames"));
        }
        for output in &self.stills {
            if has_alpha && matches!(output.format, StillFormat::Jpeg { .. }) {
                warnings.push(
                    Warning::new(WarningKind::LostAlpha, "JPEG has no alpha, so the background is black")
                        .at(&output.pattern),
                );
            }
        }
    }

    /// Fails if this machine lacks an encoder for one of the movies.
    pub fn require_encoders(&self) -> Result<()> {
        self.movies.iter().try_for_each(|movie| media::require_encoders(&movie.settings))
    }

    /// The frames that go into any output. It is `None` if there are none.
    pub fn all_frames(&self) -> Option<FrameSet> {
        union(self.stills.iter().map(|output| &output.frames).chain(&self.sink_frames()))
    }

    /// The frames that go into the movies and the contact sheet. It is `None` if there are none.
    pub fn sink_frames(&self) -> Option<FrameSet> {
        let sheet_frames = self.contact_sheet.as_ref().map(|sheet| &sheet.frames);
        union(self.movies.iter().map(|movie| &movie.frames).chain(sheet_frames))
    }

    /// The frames that the movies, their slates and the contact sheet are made from. It is `None` if there are none.
    pub fn frames_to_encode(&self) -> Option<FrameSet> {
        FrameSet::collect(self.sink_frames()?.as_slice().iter().copied().chain(self.thumbnail_frames()))
    }

    /// The frames that the movies' slates show.
    pub fn thumbnail_frames(&self) -> impl Iterator<Item = i32> {
        self.movies.iter().filter_map(|movie| movie.thumbnail_frame)
    }

    /// The path or pattern of each output, for the summary.
    pub fn names(&self) -> Vec<String> {
        let stills = self.stills.iter().chain(&self.contact_sheet).map(|output| output.pattern.to_string());
        stills.chain(self.movies.iter().map(|movie| movie.settings.path.display().to_string())).collect()
    }
}

/// Whether the scene writes both this movie and one that can hold `codec`. A farm encodes each in a task of its own.
fn is_for_other_movie(codec: Codec, movie: &Path, plan: &Plan) -> bool {
    let outputs = &plan.delivery.outputs;
    let is_movie = |output: &Output| absolute(output.pattern.path(0)).ok() == absolute(movie).ok();
    let holds_codec = |output: &Output| {
        let container = Container::from_extension(&output.pattern.extension());
        output.settings.encoding.codec == Some(codec)
            && container.is_some_and(|kind| codec.containers().contains(&kind))
    };
    outputs.iter().any(is_movie) && outputs.iter().any(holds_codec)
}

fn union<'a>(sets: impl Iterator<Item = &'a FrameSet>) -> Option<FrameSet> {
    FrameSet::collect(sets.flat_map(FrameSet::as_slice).copied())
}

/// An output that the job or the scene asks for, before it is checked.
struct OutputRequest<'a> {
    pattern: Pattern,
    settings: &'a OutputSettings,
    /// The scene's key for the output. It is `None` for an output that was added to the job.
    place: Option<&'a Place>,
}

impl<'a> OutputRequest<'a> {
    fn from_scene(output: &'a Output) -> Self {
        Self { pattern: output.pattern.clone(), settings: &output.settings, place: Some(&output.place) }
    }

    /// If the scene has an output with the same path, its settings apply.
    fn from_path(path: &Path, plan: &'a Plan) -> Result<Self> {
        let pattern = Pattern::of_path(path, &plan.tokens)?;
        Ok(Self { settings: plan.delivery.settings_of(&pattern), pattern, place: None })
    }

    fn locate(&self, error: Error) -> Error {
        match self.place {
            Some(place) => place.locate(error),
            None => error,
        }
    }
}

/// Any output that is added to a job replaces all outputs of the scene.
fn uses_scene_outputs(job: &Job) -> bool {
    job.outputs.is_empty() && job.contact_sheet.is_none()
}

/// The stills and movies to write. A path that is given twice is written once.
fn requested_outputs<'a>(job: &Job<'a>) -> Result<Vec<OutputRequest<'a>>> {
    let plan = &job.shot.plan;
    let mut requests: Vec<OutputRequest> = if uses_scene_outputs(job) {
        plan.delivery.outputs.iter().map(OutputRequest::from_scene).collect()
    } else {
        job.outputs.iter().map(|path| OutputRequest::from_path(path, plan)).collect::<Result<_>>()?
    };
    let mut seen = HashSet::new();
    requests.retain(|request| seen.insert(request.pattern.identity()));
    Ok(requests)
}

fn requested_contact_sheet<'a>(job: &Job<'a>) -> Result<Option<OutputRequest<'a>>> {
    let plan = &job.shot.plan;
    if uses_scene_outputs(job) {
        return Ok(plan.delivery.contact_sheet.output.as_ref().map(OutputRequest::from_scene));
    }
    job.contact_sheet.as_ref().map(|path| OutputRequest::from_path(path, plan)).transpose()
}

fn movie_output(
    job: &Job,
    request: &OutputRequest,
    frames: FrameSet,
    size: [u32; 2],
    has_alpha: bool,
) -> Result<MovieOutput> {
    let OutputRequest { pattern, settings: OutputSettings { encoding, rendition, reel }, .. } = request;
    let plan = &job.shot.plan;
    let Some(container) = Container::from_extension(&pattern.extension()) else {
        let known = [&StillFormat::EXTENSIONS[..], &Container::ALL.map(Container::extension)].concat();
        return Err(pattern.unknown_format(&known));
    };
    pattern.require_single_file()?;
    let codec = match encoding.codec {
        Some(codec) if codec.containers().contains(&container) => codec,
        _ => Codec::default_for(container),
    };

    let mut first_frame = frames.span().first;
    let mut thumbnail_frame = None;
    if let Some(slate) = &plan.dailies.slate
        && encoding.has_slate
    {
        let frame = slate.frame.unwrap_or_else(|| middle_frame(plan, &frames));
        job.shot
            .require_frames(&[frame])
            .map_err(|error| plan.place.key("slate").key("frame").against(&["shot", "frames"]).locate(error))?;
        thumbnail_frame = Some(frame);
        // The slate comes one frame early, so that the shot keeps its timecode.
        first_frame -= 1;
    }
    let count = frames.as_slice().len();
    let record = MovieRecord {
        shot: plan.name.clone(),
        version: plan.dailies.version.clone(),
        first: (count == frames.span().count()).then_some(frames.span().first),
        length: count + usize::from(thumbnail_frame.is_some()),
        cut: [plan.cut().first, plan.cut().last],
        has_slate: thumbnail_frame.is_some(),
        burn_in_size: rendition.burn_in.as_ref().map(|burn_in| burn_in.text_size),
    };
    let settings = MovieSettings {
        path: pattern.path(0),
        container,
        codec,
        encoding: *encoding,
        display: plan.display_tag(),
        size: rendition.size.unwrap_or(size),
        rate: plan.rate,
        has_alpha,
        uses_slow_preset: plan.quality == Quality::High,
        timecode: plan.dailies.timecode.label(first_frame),
        reel: reel.clone(),
        sound: plan.dailies.audio.iter().map(|audio| SoundClip::whole(audio.path.clone())).collect(),
        chapters: Vec::new(),
        record,
        allows_frame_threading: !is_thread_limited(),
    };
    Ok(MovieOutput { settings, rendition: rendition.clone(), frames, thumbnail_frame })
}

/// The middle of the cut if it is among `frames`, or else the middle of `frames`.
fn middle_frame(plan: &Plan, frames: &FrameSet) -> i32 {
    let middle = plan.cut().middle();
    if frames.contains(middle) { middle } else { frames.as_slice()[frames.as_slice().len() / 2] }
}

fn contact_sheet_output(job: &Job, request: &OutputRequest) -> Result<StillOutput> {
    let plan = &job.shot.plan;
    let pattern = request.pattern.clone();
    pattern.require_single_file()?;
    let encoding = Encoding { is_16_bit: false, ..request.settings.encoding };
    let format = match StillFormat::from_extension(&pattern.extension(), &encoding) {
        Some(format) if format.drawing() == Drawing::Bytes => format,
        _ => return Err(pattern.unknown_format(&["png", "jpg"])),
    };
    let chosen_frames = plan.delivery.contact_sheet.frames.clone();
    let frames = chosen_frames.unwrap_or_else(|| job.frames.sample(DEFAULT_CONTACT_SHEET_FRAMES));
    job.shot.require_frames(frames.as_slice())?;
    ensure!(
        frames.as_slice().len() <= MAX_CONTACT_SHEET_FRAMES,
        "a contact sheet holds at most {MAX_CONTACT_SHEET_FRAMES} frames"
    );
    refuse_overwriting_inputs(plan, &pattern, &frames)?;
    Ok(StillOutput { pattern, format, rendition: request.settings.rendition.clone(), frames })
}

/// Fails if one of the output's files is a file that the scene reads.
pub fn refuse_overwriting_inputs(plan: &Plan, pattern: &Pattern, frames: &FrameSet) -> Result<()> {
    let extension = pattern.extension();
    let same_kind = plan.files().into_iter().filter(|file| files::extension(file) == extension);
    let inputs: HashSet<PathBuf> = same_kind.flat_map(std::fs::canonicalize).collect();
    if inputs.is_empty() {
        return Ok(());
    }
    for &frame in frames.as_slice() {
        let path = pattern.path(frame);
        let is_input = path.canonicalize().is_ok_and(|path| inputs.contains(&path));
        ensure!(!is_input, "the output `{}` is a file that the scene reads", path.display());
    }
    Ok(())
}
