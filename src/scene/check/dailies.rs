//! Checks the burn-in, the slate, the plate and the sound, and the keys of `[shot]` that they show.

use super::context::Context;
use crate::base::color::Color;
use crate::base::diagnostic::Result;
use crate::base::pattern::Pattern;
use crate::base::time::{FrameRange, Timecode};
use crate::model::picture::Picture;
use crate::scene::document::Place;
use crate::scene::plan::{Audio, BurnIn, Dailies, Plate, Slate};
use crate::scene::spec::{BurnInSpec, Corner, List, ScenePath, SceneSpec, SlateSpec, items, switched_on};
use crate::scene::template::{Template, Token};
use cosmic_text::fontdb;
use jiff::tz::TimeZone;
use std::sync::Arc;

/// Pixels at 1080p. Text of this size can still be read in a half-size player.
const DEFAULT_TEXT_SIZE: f32 = 26.0;
/// The picture outside the mask stays faintly visible.
const DEFAULT_MASK_OPACITY: f32 = 0.7;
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

/// `shot` is the shot's name, and `cut` is its frames without the handles.
pub fn check(scene: &SceneSpec, root: &Place, shot: &str, cut: FrameRange, context: &mut Context) -> Result<Dailies> {
    for name in scene.variables.names() {
        let message = format!("`{name}` is a built-in token, so a variable cannot have that name");
        root.key("variables").key(name).require(Token::named(name).is_none(), message)?;
    }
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
        burn_in: burn_in.map(|spec| check_burn_in(spec, &root.key("burn_in"), scene, context)).transpose()?,
        slate: slate.map(|spec| check_slate(spec, &root.key("slate"), scene)).transpose()?,
        plate: check_plate(scene, root.key("plate"), shot)?,
        audio: scene.audio.path.as_ref().map(|path| Audio {
            place: root.key("audio").key("path"),
            path: path.resolve(),
            start: f64::from(cut.first) + scene.audio.offset.unwrap_or(0.0),
        }),
    })
}

fn load_fonts(paths: &Option<List<ScenePath>>, place: &Place, context: &mut Context) -> Result<Vec<Arc<Vec<u8>>>> {
    let mut fonts = Vec::new();
    for path in items(paths) {
        let file = context.asset(path, place);
        let font = Arc::new(file.read().map_err(|error| place.locate(error))?);
        let faces = fontdb::Database::new().load_font_source(fontdb::Source::Binary(font.clone()));
        place.require(!faces.is_empty(), format!("`{}` is not a TrueType or OpenType font", file.path().display()))?;
        fonts.push(font);
    }
    Ok(fonts)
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

fn check_burn_in(spec: &BurnInSpec, place: &Place, scene: &SceneSpec, context: &mut Context) -> Result<BurnIn> {
    let slot = |key: &str, text: &Option<String>, default: &str| {
        let text = text.as_deref().unwrap_or(if spec.defaults == Some(false) { "" } else { default });
        Template::parse(text, &scene.variables).map_err(|error| place.key(key).locate(error))
    };
    let has_passes = scene.turntable.as_ref().is_some_and(|turntable| items(&turntable.passes).len() > 1);
    let slots = [
        [
            slot("top_left", &spec.top_left, "{shot}  {version}")?,
            slot("top_center", &spec.top_center, if has_passes { "{look}" } else { "" })?,
            slot("top_right", &spec.top_right, "{artist}  {date}")?,
        ],
        [
            slot("bottom_left", &spec.bottom_left, "{lens}")?,
            slot("bottom_center", &spec.bottom_center, "{timecode}")?,
            slot("bottom_right", &spec.bottom_right, "{frame}  [{range}]")?,
        ],
    ];
    let text_size = spec.text_size.unwrap_or(DEFAULT_TEXT_SIZE);
    let opacity = spec.mask_opacity.unwrap_or(DEFAULT_MASK_OPACITY);
    place.key("text_size").require_within(text_size, 4.0..=200.0, "the size in pixels")?;
    place.key("mask").require_all_within(spec.mask, 0.1..=10.0, "the aspect ratio")?;
    place.key("mask_opacity").require_within(opacity, 0.0..=1.0, "the opacity")?;
    let mut logo = None;
    if let Some(path) = &spec.logo {
        let file = context.asset(path, &place.key("logo"));
        let picture = Picture::open(file.path()).map_err(|error| place.key("logo").locate(error))?;
        logo = Some((Arc::new(picture), spec.logo_corner.unwrap_or(Corner::TopRight)));
    }
    Ok(BurnIn {
        slots,
        text_size,
        color: spec.color.as_ref().map_or(Color::hex(0xFF_FFFF), |color| color.0),
        mask: spec.mask.map(|aspect| (aspect, opacity)),
        has_safe_areas: spec.safe_areas == Some(true),
        has_thirds: spec.thirds == Some(true),
        logo,
    })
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

fn check_plate(scene: &SceneSpec, place: Place, shot: &str) -> Result<Option<Plate>> {
    let Some(path) = &scene.plate.path else { return Ok(None) };
    let pattern = Pattern::of_input(&path.folder, &path.text, shot).map_err(|error| place.key("path").locate(error))?;
    Ok(Some(Plate { place: place.key("path"), pattern, offset: scene.plate.offset.unwrap_or(0) }))
}
