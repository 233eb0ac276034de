//! An edit as a tree, with OpenTimelineIO's model: a track plays its items in turn, and a stack plays its items at once.
//!
//! All times are in seconds.

use crate::base::pattern::Pattern;
use crate::base::time::Rate;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    /// The name is empty if the file gives none.
    pub name: String,
    /// The timecode of the first frame, as the time since midnight.
    pub start: f64,
    pub is_drop_frame: bool,
    pub clips: Vec<Clip>,
    /// This is a stack, whose items are the timeline's tracks.
    pub root: Item,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clip {
    pub name: String,
    #[serde(skip)]
    pub media: Media,
    /// The start and the duration of the whole media, on the clock that the clip's source range uses.
    pub available: Option<[f64; 2]>,
    /// For an image sequence, the number of its first file and the step to the next.
    pub file_numbers: Option<[i32; 2]>,
}

/// What the edit itself says that a clip shows.
#[derive(Clone, Debug, Default)]
pub enum Media {
    #[default]
    Unknown,
    File(Pattern),
    /// An address that is not a file's. It is never opened.
    Remote(String),
    Black,
    /// A picture that the editing system makes, such as colour bars.
    Generator(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    /// Where the item starts, on the clock of its track or stack.
    pub at: f64,
    pub duration: f64,
    /// The time on the content's own clock at which the item starts.
    pub source_start: f64,
    /// The content's seconds for each second of the item. It is 0 for a freeze frame.
    pub speed: f64,
    pub is_enabled: bool,
    /// How far the dissolve at the item's start reaches before and after the cut.
    pub dissolve_in: Option<[f64; 2]>,
    /// How far the dissolve at the item's end reaches before and after the cut.
    pub dissolve_out: Option<[f64; 2]>,
    pub content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    Gap,
    /// An index into the edit's clips.
    Clip(usize),
    /// The items are in order, and each starts where the one before it ends.
    Track {
        is_sound: bool,
        items: Vec<Item>,
    },
    /// The items are listed from the bottom up.
    Stack(Vec<Item>),
}

impl Item {
    pub fn new(content: Content, source_start: f64, duration: f64) -> Self {
        Self {
            name: String::new(),
            at: 0.0,
            duration,
            source_start,
            speed: 1.0,
            is_enabled: true,
            dissolve_in: None,
            dissolve_out: None,
            content,
        }
    }

    /// Lays `items` end to end.
    pub fn track(is_sound: bool, mut items: Vec<Self>) -> Self {
        let mut end = 0.0;
        for item in &mut items {
            item.at = end;
            end += item.duration;
        }
        Self::new(Content::Track { is_sound, items }, 0.0, end)
    }

    pub fn stack(items: Vec<Self>) -> Self {
        let duration = items.iter().map(|item| item.duration).fold(0.0, f64::max);
        Self::new(Content::Stack(items), 0.0, duration)
    }

    pub fn end(&self) -> f64 {
        self.at + self.duration
    }

    pub fn children(&self) -> &[Self] {
        match &self.content {
            Content::Track { items, .. } | Content::Stack(items) => items,
            Content::Gap | Content::Clip(_) => &[],
        }
    }

    /// The number of the source's frame that the item starts with. It is rounded, since rates may differ a little.
    pub fn first_source_frame(&self, rate: Rate) -> i64 {
        (self.source_start * rate.fps()).round() as i64
    }

    /// Calls `change` with each clip's index and item.
    pub fn change_clips(&mut self, change: &mut impl FnMut(usize, &mut Self)) {
        match &mut self.content {
            Content::Gap => {}
            &mut Content::Clip(clip) => change(clip, self),
            Content::Track { items, .. } | Content::Stack(items) => {
                items.iter_mut().for_each(|item| item.change_clips(change))
            }
        }
    }

    fn collect_clips<'a>(&'a self, items: &mut [Option<&'a Self>]) {
        if let Content::Clip(index) = self.content {
            items[index] = Some(self);
        }
        for child in self.children() {
            child.collect_clips(items);
        }
    }
}

impl Edit {
    /// The item of each clip, in the order of `clips`. It is `None` for a clip that is on no track.
    pub fn clip_items(&self) -> Vec<Option<&Item>> {
        let mut items = vec![None; self.clips.len()];
        self.root.collect_clips(&mut items);
        items
    }

    /// The clips on picture tracks or on sound tracks that nothing disables, and that last for some time.
    pub fn enabled_clips(&self, wants_sound: bool) -> BTreeSet<usize> {
        let mut clips = BTreeSet::new();
        let mut pending = vec![(&self.root, false)];
        while let Some((item, is_in_sound)) = pending.pop() {
            match &item.content {
                _ if !item.is_enabled || item.duration == 0.0 && item.dissolve_out.is_none() => {}
                Content::Clip(clip) if is_in_sound == wants_sound => drop(clips.insert(*clip)),
                Content::Track { is_sound, items } => pending.extend(items.iter().map(|item| (item, *is_sound))),
                _ => pending.extend(item.children().iter().map(|item| (item, is_in_sound))),
            }
        }
        clips
    }

    /// Whether every item's clip is among `clips`.
    pub fn is_consistent(&self) -> bool {
        fn is_known(item: &Item, count: usize) -> bool {
            !matches!(item.content, Content::Clip(clip) if clip >= count)
                && item.children().iter().all(|child| is_known(child, count))
        }
        is_known(&self.root, self.clips.len())
    }

    /// The timeline's own picture tracks or sound tracks, from the bottom up.
    pub fn tracks(&self, wants_sound: bool) -> impl Iterator<Item = &Item> {
        let is_wanted =
            move |item: &&Item| matches!(item.content, Content::Track { is_sound, .. } if is_sound == wants_sound);
        self.root.children().iter().filter(is_wanted)
    }
}
