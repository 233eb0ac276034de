//! A shot's burn-ins, kept apart from its frames. They are drawn when the cut is assembled, so that the frames stay
//! current when the shot moves in the sequence, or the date changes.

use super::source::Facts;
use crate::compose::{BurnInLayout, ViewArea, token_value, view_areas};
use crate::eval::Shot;
use crate::render::draw::Sheet;
use crate::scene::{BurnIn, Plan, Template, Token};
use glam::{UVec2, Vec2};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Debug)]
pub struct Captions {
    burn_in: BurnIn,
    fonts: Vec<Arc<Vec<u8>>>,
    /// The views in the shot's own picture, which has `size`.
    views: Vec<ViewArea>,
    size: Vec2,
    tokens: Vec<Token>,
    /// For each frame, the text of each of `tokens`.
    texts: HashMap<i32, Vec<String>>,
}

impl Captions {
    /// Gives `None` if the shot has no burn-ins.
    pub fn of_shot(shot: &Shot, frames: &[i32]) -> Option<Self> {
        Self::new(&shot.plan, frames, |token, frame| token_value(token, shot, frame))
    }

    /// Finished pictures and cards get the burn-ins of the `sequence`, with their own name and frames.
    pub fn of_pictures(sequence: &Shot, facts: &Facts, frames: &[i32]) -> Option<Self> {
        Self::new(&sequence.plan, frames, |token, frame| match token {
            Token::Shot => facts.name.clone(),
            Token::Version => facts.version.clone(),
            Token::Frame | Token::Pose => frame.to_string(),
            Token::Range => facts.cut.to_string(),
            Token::Handles => (facts.cut.first - facts.frames.first).to_string(),
            Token::Timecode => facts.timecode.map(|timecode| timecode.label(frame)).unwrap_or_default(),
            Token::Camera | Token::Look | Token::View => String::new(),
            _ => token_value(token, sequence, sequence.plan.frames.first),
        })
    }

    fn new(plan: &Plan, frames: &[i32], text_of: impl Fn(Token, i32) -> String) -> Option<Self> {
        let mut burn_in = plan.delivery.defaults.rendition.burn_in.clone()?;
        let is_set = |key: &str| {
            [plan.place.clone(), plan.place.key("output")].iter().any(|table| table.key("burn_in").key(key).is_set())
        };
        if burn_in.slots[0][1].is_empty() && !is_set("top_center") && !is_set("defaults") {
            burn_in.slots[0][1] = Template::of_sequence();
        }
        let tokens: Vec<Token> = burn_in.slots.iter().flatten().flat_map(Template::tokens).collect();
        let texts = |&frame: &i32| (frame, tokens.iter().map(|&token| text_of(token, frame)).collect());
        Some(Self {
            fonts: [&plan.dailies.fonts[..], &burn_in.fonts].concat(),
            views: view_areas(plan),
            size: UVec2::from(plan.size).as_vec2(),
            texts: frames.iter().map(texts).collect(),
            burn_in,
            tokens,
        })
    }

    /// Every shot loads its own fonts and logo. Those that equal an earlier shot's are dropped, so that memory does not grow.
    pub fn share_with(&mut self, earlier: &Self) {
        self.burn_in.fonts.clear();
        if self.fonts == earlier.fonts {
            self.fonts = earlier.fonts.clone();
        }
        if let (Some((logo, _)), Some((same, _))) = (&mut self.burn_in.logo, &earlier.burn_in.logo)
            && logo.size() == same.size()
            && logo.pixels == same.pixels
        {
            *logo = same.clone();
        }
    }

    /// Lays the burn-ins out for a picture of `size`, into which the shot is fitted.
    pub fn layout(&self, size: [u32; 2]) -> BurnInLayout<'_> {
        let room = UVec2::from(size).as_vec2();
        let scale = (room / self.size).min_element();
        let fitted = |&[center, view]: &ViewArea| [room / 2.0 + (center - self.size / 2.0) * scale, view * scale];
        BurnInLayout::new(&self.burn_in, size, &self.views.iter().map(fitted).collect::<Vec<_>>())
    }

    /// `frame` is the shot's, and `at` is the frame of the sequence.
    pub fn draw(&self, layout: &BurnInLayout, frame: i32, sequence: &Plan, at: i32, sheet: &mut Sheet) {
        sheet.fonts = self.fonts.clone();
        let text_of = |token: Token| match token {
            Token::Sequence => sequence.name.clone(),
            Token::SequenceFrame => at.to_string(),
            Token::SequenceTimecode => sequence.dailies.timecode.label(at),
            _ => {
                let mut texts = self.tokens.iter().zip(self.texts.get(&frame).into_iter().flatten());
                texts.find(|(known, _)| **known == token).map(|(_, text)| text.clone()).unwrap_or_default()
            }
        };
        layout.draw(text_of, sheet);
    }

    pub fn text_size(&self) -> f32 {
        self.burn_in.text_size
    }
}
