//! What a job is to write, sorted by kind and checked before the first frame is made.

use super::Job;
use crate::base::choice::name_of;
use crate::base::diagnostic::{Error, Result, Warning, Warnings, ensure};
use crate::base::pattern::Pattern;
use crate::base::time::FrameSet;
use crate::media::Encoding;
use crate::media::{Container, MovieSettings, StillFormat};
use crate::render::draw::Quality;
use crate::scene::{Place, Plan};
use std::path::PathBuf;

const CONTACT_FRAMES: usize = 12;
const MOST_CONTACT_FRAMES: usize = 400;

pub struct Stills {
    pub pattern: Pattern,
    pub format: StillFormat,
    pub frames: FrameSet,
}

pub struct MovieFile {
    pub settings: MovieSettings,
    pub frames: FrameSet,
    /// The frame of its slate's thumbnail, if it has a slate.
    pub thumbnail: Option<i32>,
}

#[derive(Default)]
pub struct Deliverables {
    pub stills: Vec<Stills>,
    pub movies: Vec<MovieFile>,
    pub contact_sheet: Option<Stills>,
}

/// An output, with the scene's key for it if it has one.
type Wanted<'a> = (Pattern, Encoding, Option<&'a Place>);

impl Deliverables {
    /// `size` and `has_alpha` are those of the frames.
    pub fn of(job: &Job, size: [u32; 2], has_alpha: bool, warnings: &mut Warnings) -> Result<Self> {
        job.shot.require_frames(job.frames.as_slice())?;
        ensure!(
            job.shard.is_none_or(|[index, count]| (1..=count).contains(&index)),
            "shards count from 1 to their number"
        );
        let own = job.own_frames();
        let (plan, mut all) = (&job.shot.plan, Self::default());
        let (outputs, sheet) = wanted(job)?;
        let located =
            |place: Option<&Place>, error: Error| place.into_iter().fold(error, |error, place| place.locate(error));
        for (pattern, encoding, place) in &outputs {
            let in_cut = |frame: &i32| encoding.has_handles || plan.cut().contains(*frame);
            let Some(frames) = FrameSet::collect(own.iter().flat_map(FrameSet::as_slice).copied().filter(in_cut))
            else {
                continue;
            };
            let added = refuse_overwriting_inputs(plan, pattern, &frames).and_then(|()| {
                match StillFormat::of(&pattern.extension(), encoding) {
                    Some(format) => pattern
                        .require_room_for(if job.shard.is_some() { &job.frames } else { &frames }.as_slice().len())
                        .map(|()| all.stills.push(Stills { pattern: pattern.clone(), format, frames })),
                    None => movie_file(job, pattern, encoding, frames, (size, has_alpha))
                        .map(|movie| all.movies.push(movie)),
                }
            });
            added.map_err(|error| located(*place, error))?;
        }
        for movie in &all.movies {
            movie.settings.check(warnings)?;
            if let Some(codec) = movie
                .settings
                .encoding
                .codec
                .filter(|&codec| all.movies.iter().all(|other| other.settings.codec != codec))
            {
                let fitting = Container::ALL
                    .into_iter()
                    .find(|(_, container)| container.holds(codec))
                    .map_or("", |(name, _)| name);
                let error = Error::input(format!("this kind of file cannot hold {}", name_of(codec)));
                return Err(error.help(format!("write a .{fitting} file")).in_file(&movie.settings.path));
            }
        }
        if let Some((pattern, encoding, place)) = sheet {
            all.contact_sheet = Some(contact_sheet(job, pattern, &encoding).map_err(|error| located(place, error))?);
        }
        if job.shard.is_some_and(|[_, count]| count > 1) && all.gathered_frames().is_some() {
            return Err(Error::input(
                "each shard would write its own part of a movie or contact sheet over the others'",
            )
            .help("render frames with -o name.####.png, and then run `sweatbox encode`"));
        }
        let is_movie = |pattern: &Pattern| StillFormat::of(&pattern.extension(), &plan.delivery.encoding).is_none();
        let has_movie = !all.movies.is_empty() || plan.delivery.outputs.iter().any(|output| is_movie(&output.pattern));
        if !has_movie && !all.stills.is_empty() && (plan.dailies.slate.is_some() || plan.dailies.audio.is_some()) {
            warnings.push(
                Warning::new("a slate and sound go only into movies, and none is written")
                    .help("`sweatbox encode` makes one from the frames"),
            );
        }
        for stills in all.stills.iter().filter(|stills| has_alpha && matches!(stills.format, StillFormat::Jpeg(_))) {
            warnings.push(Warning::new("JPEG has no alpha, so the background is black").at(&stills.pattern));
        }
        Ok(all)
    }

    /// The frames that movies and the contact sheet take.
    pub fn gathered_frames(&self) -> Option<FrameSet> {
        let sets =
            self.movies.iter().map(|movie| &movie.frames).chain(self.contact_sheet.iter().map(|sheet| &sheet.frames));
        FrameSet::collect(sets.flat_map(FrameSet::as_slice).copied())
    }

    pub fn patterns(&self) -> Vec<String> {
        let stills = self.stills.iter().chain(&self.contact_sheet).map(|stills| stills.pattern.to_string());
        stills.chain(self.movies.iter().map(|movie| movie.settings.path.display().to_string())).collect()
    }
}

/// The job's own outputs, or else the scene's. A path that the scene names keeps the settings that it has there.
fn wanted<'a>(job: &Job<'a>) -> Result<(Vec<Wanted<'a>>, Option<Wanted<'a>>)> {
    let (plan, delivery) = (&job.shot.plan, &job.shot.plan.delivery);
    let of_scene = |output: &'a crate::scene::Output| (output.pattern.clone(), output.encoding, Some(&output.place));
    let own = |path: &PathBuf| {
        let pattern = Pattern::of_path(path, &plan.name)?;
        let named = delivery.outputs.iter().find(|output| output.pattern.is_same(&pattern));
        Ok((pattern, named.map_or(delivery.encoding, |output| output.encoding), None))
    };
    let (mut outputs, sheet): (Vec<Wanted>, _) = match job.outputs.is_empty() && job.contact_sheet.is_none() {
        true => (delivery.outputs.iter().map(of_scene).collect(), delivery.contact_sheet.output.as_ref().map(of_scene)),
        false => {
            (job.outputs.iter().map(own).collect::<Result<_>>()?, job.contact_sheet.as_ref().map(own).transpose()?)
        }
    };
    let mut seen: Vec<Pattern> = Vec::new();
    outputs.retain(|(pattern, ..)| {
        seen.push(pattern.clone());
        seen.iter().filter(|other| other.is_same(pattern)).count() == 1
    });
    Ok((outputs, sheet))
}

fn movie_file(
    job: &Job,
    pattern: &Pattern,
    encoding: &Encoding,
    frames: FrameSet,
    (size, has_alpha): ([u32; 2], bool),
) -> Result<MovieFile> {
    let (plan, extension) = (&job.shot.plan, pattern.extension());
    let Some((_, container)) = Container::ALL.into_iter().find(|(name, _)| *name == extension) else {
        return Err(pattern.unknown_format(&[StillFormat::EXTENSIONS, Container::ALL.map(|(name, _)| name)].concat()));
    };
    pattern.require_single_file()?;
    let slate = plan.dailies.slate.as_ref().filter(|_| encoding.has_slate);
    let middle = Some(plan.cut().middle())
        .filter(|&frame| frames.contains(frame))
        .unwrap_or(frames.as_slice()[frames.as_slice().len() / 2]);
    let thumbnail = slate.map(|slate| slate.frame.unwrap_or(middle));
    job.shot
        .require_frames(thumbnail.as_slice())
        .map_err(|error| plan.place.key("slate").key("frame").locate(error))?;
    let settings = MovieSettings {
        path: pattern.path(0),
        container,
        codec: encoding.codec.filter(|&codec| container.holds(codec)).unwrap_or(container.usual_codec()),
        encoding: *encoding,
        size,
        rate: plan.rate,
        has_alpha,
        is_thorough: plan.quality == Quality::High,
        timecode: plan.dailies.timecode.label(frames.span().first - i32::from(slate.is_some())),
        sound: plan.dailies.audio.as_ref().map(|audio| audio.path.clone()),
        takes_turns: super::stages::take_turns(),
    };
    Ok(MovieFile { settings, frames, thumbnail })
}

fn contact_sheet(job: &Job, pattern: Pattern, encoding: &Encoding) -> Result<Stills> {
    let plan = &job.shot.plan;
    pattern.require_single_file()?;
    let format = StillFormat::of(&pattern.extension(), &Encoding { is_16_bit: false, ..*encoding })
        .filter(|format| !format.is_deep());
    let format = format.ok_or_else(|| pattern.unknown_format(&["png", "jpg"]))?;
    let frames = plan.delivery.contact_sheet.frames.clone().unwrap_or_else(|| job.frames.sample(CONTACT_FRAMES));
    job.shot.require_frames(frames.as_slice())?;
    ensure!(
        frames.as_slice().len() <= MOST_CONTACT_FRAMES,
        "a contact sheet holds at most {MOST_CONTACT_FRAMES} frames"
    );
    refuse_overwriting_inputs(plan, &pattern, &frames)?;
    Ok(Stills { pattern, format, frames })
}

pub fn refuse_overwriting_inputs(plan: &Plan, pattern: &Pattern, frames: &FrameSet) -> Result<()> {
    let extension = pattern.extension();
    let alike = plan.files().into_iter().filter(|file| crate::base::files::extension(file) == extension);
    let inputs: std::collections::HashSet<PathBuf> = alike.flat_map(std::fs::canonicalize).collect();
    for path in frames.as_slice().iter().filter(|_| !inputs.is_empty()).map(|&frame| pattern.path(frame)) {
        ensure!(
            !path.canonicalize().is_ok_and(|path| inputs.contains(&path)),
            "the output `{}` is a file that the scene reads",
            path.display()
        );
    }
    Ok(())
}
