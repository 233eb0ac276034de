//! Checks the slate, the plate and the sound, and the keys of `[shot]` that they show.

use super::context::Context;
use super::{burn_in, view_movie};
use crate::base::diagnostic::Result;
use crate::base::path_tokens::PathTokens;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameRange, Timecode};
use crate::scene::document::Place;
use crate::scene::plan::{Audio, Dailies, Plate, Slate};
use crate::scene::spec::{List, ScenePath, SceneSpec, SlateSpec, items, switched_on};
use crate::scene::template::Template;
use jiff::tz::TimeZone;
use std::sync::Arc;

/// The headings and texts that every slate starts with.
const SLATE_ROWS: [(&str, &str); 8] = [
    ("Version", "{version}"),
    ("Artist", "{artist}"),
    ("Date", "{date}"),
    ("Frames", "{range}"),
    ("Handles", "{handles}"),
    ("Timecode", "{timecode}"),
    ("Format", "{size}, {fps} fps"),
    ("Lens", "{lens}"),
];

/// `cut` is the shot's frames without the handles.
pub fn check(
    scene: &SceneSpec,
    root: &Place,
    tokens: &PathTokens,
    cut: FrameRange,
    context: &mut Context,
) -> Result<Dailies> {
    let timecode = match &scene.shot.timecode {
        Some(text) => Timecode::starting(text, cut.first, context.rate)
            .map_err(|error| root.key("shot").key("timecode").against(&["shot", "fps"]).locate(error))?,
        None => Timecode::of_frame_numbers(context.rate),
    };
    let burn_in = switched_on(&scene.burn_in);
    let slate = switched_on(&scene.slate);
    let mut fonts = Vec::new();
    if let Some(burn_in) = burn_in {
        fonts.extend(load_fonts(&burn_in.font, &root.key("burn_in").key("font"), context)?);
    }
    if let Some(slate) = slate {
        fonts.extend(load_fonts(&slate.font, &root.key("slate").key("font"), context)?);
    }
    Ok(Dailies {
        version: scene.shot.version.clone().unwrap_or_default(),
        artist: artist(scene),
        date: date(scene),
        timecode,
        fonts,
        burn_in: burn_in.map(|spec| burn_in::check(spec, &root.key("burn_in"), scene, tokens)).transpose()?,
        slate: slate.map(|spec| check_slate(spec, &root.key("slate"), scene)).transpose()?,
        plate: check_plate(scene, root.key("plate"), tokens)?,
        audio: check_audio(scene, root.key("audio").key("path"), tokens, cut)?,
        view_movies: view_movie::check_all(scene, root, tokens, context)?,
    })
}

fn load_fonts(paths: &Option<List<ScenePath>>, place: &Place, context: &mut Context) -> Result<Vec<Arc<Vec<u8>>>> {
    items(paths).iter().map(|path| burn_in::load_font(&context.asset(path, place), place)).collect()
}

/// The scene's artist, or else the name of this user.
pub fn artist(scene: &SceneSpec) -> String {
    let user = || ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    scene.shot.artist.clone().or_else(user).unwrap_or_default()
}

/// The scene's date, or else today's. `SOURCE_DATE_EPOCH` replaces the clock, as in reproducible builds.
pub fn date(scene: &SceneSpec) -> String {
    if let Some(date) = &scene.shot.date {
        return date.clone();
    }
    let epoch = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|text| text.parse().ok());
    let now = match epoch.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()) {
        Some(fixed) => TimeZone::UTC.to_datetime(fixed),
        None => TimeZone::system().to_datetime(jiff::Timestamp::now()),
    };
    now.date().to_string()
}

fn check_slate(spec: &SlateSpec, place: &Place, scene: &SceneSpec) -> Result<Slate> {
    let parse = |text: &str, place: Place| Template::parse(text, &scene.variables).map_err(|error| place.locate(error));
    let mut rows = SLATE_ROWS.to_vec();
    for (heading, text) in spec.rows.iter() {
        match rows.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(heading)) {
            Some((_, known_text)) => *known_text = text,
            None => rows.push((heading, text)),
        }
    }
    let rows =
        rows.into_iter().map(|(heading, text)| Ok((heading.to_owned(), parse(text, place.key("rows").key(heading))?)));
    Ok(Slate {
        rows: rows.collect::<Result<_>>()?,
        title: parse(spec.title.as_deref().unwrap_or("{shot}"), place.key("title"))?,
        frame: spec.frame,
    })
}

fn check_plate(scene: &SceneSpec, place: Place, tokens: &PathTokens) -> Result<Option<Plate>> {
    let Some(path) = &scene.plate.path else { return Ok(None) };
    let pattern =
        Pattern::of_input(&path.folder, &path.text, tokens).map_err(|error| place.key("path").locate(error))?;
    Ok(Some(Plate { place: place.key("path"), pattern, offset: scene.plate.offset.unwrap_or(0) }))
}

fn check_audio(scene: &SceneSpec, place: Place, tokens: &PathTokens, cut: FrameRange) -> Result<Option<Audio>> {
    let Some(written) = &scene.audio.path else { return Ok(None) };
    let mut path = written.resolve();
    // As for a plate, a file that has exactly this name wins over its tokens.
    if !path.is_file() {
        path = written.folder.join(tokens.fill(&written.text).map_err(|error| place.locate(error))?);
    }
    Ok(Some(Audio { place, path, start: f64::from(cut.first) + scene.audio.offset.unwrap_or(0.0) }))
}
