//! Animation splines (OpenUSD's `Ts` library): their evaluation and their binary form.

use super::bytes::Cursor;
use crate::base::diagnostic::{Result, bail, ensure};
use half::f16;

#[derive(Debug, Default, PartialEq)]
pub struct Spline {
    /// Hermite tangents have no width of their own: each is a third of its segment.
    pub is_hermite: bool,
    pub before: Extrapolation,
    pub after: Extrapolation,
    /// In rising order of time.
    pub knots: Vec<Knot>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Extrapolation {
    Block,
    #[default]
    Held,
    Linear,
    Sloped(f64),
    Repeat,
    Reset,
    Oscillate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Knot {
    pub time: f64,
    pub value: f64,
    /// The value just before `time`, where the curve jumps.
    pub value_before: Option<f64>,
    pub incoming: Tangent,
    pub outgoing: Tangent,
    /// The shape of the segment that starts here.
    pub segment: Segment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tangent {
    pub width: f64,
    pub slope: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Segment {
    Block,
    #[default]
    Held,
    Linear,
    Curve,
}

/// Halvings that find a Bezier's parameter to about the precision of an `f64`.
const BISECTIONS: usize = 48;

impl Knot {
    fn arrival(&self) -> f64 {
        self.value_before.unwrap_or(self.value)
    }
}

impl Spline {
    /// The value at a time, or `None` where the spline is blocked.
    pub fn at(&self, time: f64) -> Option<f64> {
        let first = self.knots.first()?;
        let last = self.knots.last()?;
        // A loop that resets starts again on the last knot.
        let has_reset = self.after == Extrapolation::Reset && time == last.time;
        if (first.time..=last.time).contains(&time) && !has_reset {
            return self.between_knots(time);
        }
        let is_before = time < first.time;
        let mode = if is_before { self.before } else { self.after };
        let edge = if is_before { first } else { last };
        let edge_value = if is_before { first.arrival() } else { last.value };
        let period = last.time - first.time;
        let cycle = ((time - first.time) / period).floor();
        let phase = time - first.time - cycle * period;
        match mode {
            Extrapolation::Block => None,
            Extrapolation::Linear => Some(edge_value + self.edge_slope(is_before) * (time - edge.time)),
            Extrapolation::Sloped(slope) => Some(edge_value + slope * (time - edge.time)),
            Extrapolation::Held => Some(edge_value),
            _ if period == 0.0 => Some(edge_value),
            Extrapolation::Repeat => Some(self.between_knots(first.time + phase)? + cycle * (last.value - first.value)),
            // Played backwards, a knot is left on its earlier side.
            Extrapolation::Oscillate if cycle % 2.0 != 0.0 => self.between_knots(last.time - phase - period * 1e-12),
            Extrapolation::Oscillate | Extrapolation::Reset => self.between_knots(first.time + phase),
        }
    }

    fn edge_slope(&self, is_before: bool) -> f64 {
        let pair = if is_before { self.knots.first_chunk() } else { self.knots.last_chunk() };
        let Some([from, to]) = pair else { return 0.0 };
        let edge = if is_before { from } else { to };
        match from.segment {
            _ if edge.value_before.is_some() => 0.0,
            Segment::Block | Segment::Held => 0.0,
            Segment::Linear => (to.arrival() - from.value) / (to.time - from.time),
            Segment::Curve if is_before => from.outgoing.slope,
            Segment::Curve => to.incoming.slope,
        }
    }

    fn between_knots(&self, time: f64) -> Option<f64> {
        let next = self.knots.partition_point(|knot| knot.time <= time).max(1);
        let from = &self.knots[next - 1];
        let Some(to) = self.knots.get(next) else {
            return (self.after != Extrapolation::Block).then_some(from.value);
        };
        let fraction = (time - from.time) / (to.time - from.time);
        match from.segment {
            Segment::Block => None,
            Segment::Held => Some(from.value),
            Segment::Linear => Some(from.value + (to.arrival() - from.value) * fraction),
            Segment::Curve => Some(self.on_curve(from, to, fraction)),
        }
    }

    fn on_curve(&self, from: &Knot, to: &Knot, fraction: f64) -> f64 {
        let span = to.time - from.time;
        let [a, b] = if self.is_hermite {
            [1.0 / 3.0; 2]
        } else {
            without_regression(from.outgoing.width / span, to.incoming.width / span)
        };
        let mut range = 0.0..1.0;
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(range.start, range.end);
            if bezier([0.0, a, 1.0 - b, 1.0], middle) < fraction {
                range.start = middle;
            } else {
                range.end = middle;
            }
        }
        let leaving = from.value + from.outgoing.slope * a * span;
        let arriving = to.arrival() - to.incoming.slope * b * span;
        bezier([from.value, leaving, arriving, to.arrival()], range.start)
    }

    /// Reads the form that binary layers store.
    pub fn decode(cursor: &mut Cursor) -> Result<Self> {
        let [format, modes]: [u8; 2] = cursor.next()?;
        let version = format & 15;
        ensure!(matches!(version, 1 | 2), "version {version} of USD's animation splines is not supported");
        ensure!(modes & 64 == 0, "splines with inner loops are not supported");
        let number = |cursor: &mut Cursor| match format >> 4 & 3 {
            2 => cursor.next::<f32>().map(f64::from),
            3 => cursor.next::<f16>().map(f64::from),
            _ => cursor.next::<f64>(),
        };
        let is_hermite = format & 128 != 0;
        let before = Extrapolation::decode(modes & 7, cursor)?;
        let after = Extrapolation::decode(modes >> 3 & 7, cursor)?;
        let is_typed = format >> 4 & 3 != 0;
        let count: u32 = if is_typed { cursor.next()? } else { 0 };
        let mut knots = Vec::new();
        for _ in 0..count {
            let flags: u8 = cursor.next()?;
            let segment = [Segment::Block, Segment::Held, Segment::Linear, Segment::Curve][usize::from(flags >> 1 & 3)];
            let mut knot = Knot { time: cursor.next()?, value: number(cursor)?, segment, ..Knot::default() };
            if flags & 1 != 0 {
                knot.value_before = Some(number(cursor)?);
            }
            if !is_hermite {
                [knot.incoming.width, knot.outgoing.width] = cursor.next()?;
            }
            knot.incoming.slope = number(cursor)?;
            knot.outgoing.slope = number(cursor)?;
            // Version 2 names the algorithm that computed the tangents above.
            cursor.position += u64::from(version == 2);
            knots.push(knot);
        }
        Ok(Self { is_hermite, before, after, knots })
    }
}

impl Extrapolation {
    fn decode(mode: u8, cursor: &mut Cursor) -> Result<Self> {
        Ok(match mode {
            0 => Self::Block,
            1 => Self::Held,
            2 => Self::Linear,
            3 => Self::Sloped(cursor.next()?),
            4 => Self::Repeat,
            5 => Self::Reset,
            6 => Self::Oscillate,
            _ => bail!("a spline has the unknown extrapolation mode {mode}"),
        })
    }
}

fn bezier([p0, p1, p2, p3]: [f64; 4], t: f64) -> f64 {
    let s = 1.0 - t;
    s * s * s * p0 + 3.0 * s * t * (s * p1 + t * p2) + t * t * t * p3
}

/// Shortens two tangents, given as fractions of their segment, until time does not run backwards.
/// This is OpenUSD's "keep ratio" rule: the limit is the ellipse a² + ab + b² - 2a - 2b + 1 = 0.
fn without_regression(a: f64, b: f64) -> [f64; 2] {
    let scale = (a + b + (a * b).sqrt()) / (a * a + a * b + b * b);
    if scale < 1.0 { [a * scale, b * scale] } else { [a, b] }
}
