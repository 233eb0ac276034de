//! The words, strings and numbers of a text layer.

use super::value::{NumberType, Precision, Value};
use crate::base::diagnostic::{Error, Result, bail, ensure};
use glam::DQuat;
use half::f16;

pub struct Scanner<'a> {
    text: &'a [u8],
    pub position: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, position: 0 }
    }

    pub fn line(&self) -> usize {
        1 + self.text[..self.position].iter().filter(|&&byte| byte == b'\n').count()
    }

    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.position]
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.position;
        self.position += self.rest().iter().position(|&byte| !wanted(byte)).unwrap_or(self.rest().len());
        self.since(start)
    }

    /// The next byte that is not a space or part of a comment.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            match self.rest() {
                [b'#', ..] | [b'/', b'/', ..] => _ = self.take_while(|byte| byte != b'\n' && byte != b'\r'),
                [b'/', b'*', rest @ ..] => {
                    self.position +=
                        rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len() + 2, |end| end + 4);
                }
                rest => return rest.first().copied(),
            }
        }
    }

    pub fn eat(&mut self, symbol: u8) -> bool {
        let found = self.peek() == Some(symbol);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(symbol)))) }
    }

    pub fn expected(&mut self, what: &str) -> Error {
        const SHOWN_BYTES: usize = 24;
        if self.peek().is_none() {
            return Error::input(format!("the file is cut short: expected {what}"));
        }
        let found = String::from_utf8_lossy(&self.rest()[..self.rest().len().min(SHOWN_BYTES)]);
        Error::input(format!("expected {what}, but found `{}`", found.split_whitespace().next().unwrap_or_default()))
    }

    /// Whether another entry follows in a block that ends with `close`. Skips separators.
    pub fn has_more(&mut self, close: u8) -> bool {
        while self.eat(b',') || self.eat(b';') {}
        !self.eat(close)
    }

    /// A keyword or a name, which may have namespaces.
    pub fn word(&mut self) -> Result<&'a str> {
        self.peek();
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':' | 128..));
        match str::from_utf8(word) {
            Ok(word) if !word.is_empty() => Ok(word),
            _ => Err(self.expected("a name")),
        }
    }

    pub fn eat_word(&mut self, wanted: &str) -> bool {
        if self.peek() != wanted.bytes().next() {
            return false;
        }
        let start = self.position;
        let found = self.word().is_ok_and(|word| word == wanted);
        if !found {
            self.position = start;
        }
        found
    }

    /// Text between two delimiters, with its escapes as written.
    fn delimited(&mut self, open: &[u8], close: &[u8], has_escapes: bool) -> Result<String> {
        let start = self.position + open.len();
        let mut end = start;
        while end < self.text.len() {
            if self.text[end..].starts_with(close) {
                self.position = end + close.len();
                return Ok(String::from_utf8_lossy(&self.text[start..end]).into_owned());
            }
            end += if has_escapes && self.text[end] == b'\\' { 2 } else { 1 };
        }
        bail!("the file is cut short: `{}` is never closed", String::from_utf8_lossy(open))
    }

    /// A quoted string, an `@asset path@` or a `<prim path>`.
    pub fn text(&mut self) -> Result<String> {
        match self.peek() {
            Some(b'<') => self.delimited(b"<", b">", false),
            Some(b'@') if self.rest().starts_with(b"@@@") => {
                Ok(self.delimited(b"@@@", b"@@@", true)?.replace("\\@@@", "@@@"))
            }
            Some(b'@') => self.delimited(b"@", b"@", false),
            Some(quote @ (b'"' | b'\'')) => {
                let triple = [quote; 3];
                let quotes = if self.rest().starts_with(&triple) { &triple[..] } else { &triple[..1] };
                Ok(unescape(&self.delimited(quotes, quotes, true)?))
            }
            _ => Err(self.expected("a quoted string or a path")),
        }
    }

    pub fn number(&mut self) -> Result<f64> {
        self.peek();
        let start = self.position;
        let literal = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'));
        match str::from_utf8(literal).unwrap_or_default() {
            "true" | "True" => Ok(1.0),
            "false" | "False" => Ok(0.0),
            literal => literal.parse().map_err(|_| {
                self.position = start;
                self.expected("a number")
            }),
        }
    }

    /// Appends a number, or the numbers of a tuple or of a matrix's rows.
    pub fn tuple(&mut self, numbers: &mut Vec<f64>) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.peek() {
                Some(b'(') => depth += 1,
                Some(b')') if depth > 0 => depth -= 1,
                Some(b',') if depth > 0 => {}
                _ => {
                    numbers.push(self.number()?);
                    if depth == 0 {
                        return Ok(());
                    }
                    continue;
                }
            }
            self.position += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// One element of a numeric type, or an array of them.
    pub fn numbers(&mut self, kind: NumberType) -> Result<Value> {
        let mut numbers = Vec::new();
        let is_array = self.eat(b'[');
        while if is_array { self.has_more(b']') } else { numbers.is_empty() } {
            let start = numbers.len();
            self.tuple(&mut numbers)?;
            let found = numbers.len() - start;
            ensure!(found == usize::from(kind.width), "expected a value of {} numbers, but found {found}", kind.width);
        }
        if kind.precision == Precision::Half {
            for number in &mut numbers {
                *number = f16::from_f64(*number).into();
            }
        }
        if kind.is_quaternion {
            let quaternions = numbers.as_chunks().0.iter().map(|&[w, x, y, z]| DQuat::from_xyzw(x, y, z, w));
            return Ok(Value::Quaternions(quaternions.collect()));
        }
        let doubles = Value::Doubles(numbers);
        Ok(match kind.precision {
            Precision::Int => Value::Ints(doubles.into_ints()),
            Precision::Half | Precision::Float => Value::Floats(doubles.into_floats()),
            Precision::Double => doubles,
        })
    }

    /// Skips an array of numbers without parsing them.
    pub fn skip_numbers(&mut self) -> Result<()> {
        self.expect(b'[')?;
        loop {
            self.take_while(|byte| !matches!(byte, b']' | b'#' | b'/' | b'='));
            let stop = self.position;
            if self.peek().is_none() || self.position == stop {
                return self.expect(b']');
            }
        }
    }

    /// Skips one value of any type.
    pub fn skip_value(&mut self) -> Result<()> {
        let mut depth = 0;
        loop {
            match self.peek() {
                None => return Err(self.expected("a value")),
                Some(b'"' | b'\'' | b'@' | b'<') => _ = self.text()?,
                Some(byte) => {
                    let literal = self.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte));
                    self.position += usize::from(literal.is_empty());
                    depth += i64::from(b"([{".contains(&byte)) - i64::from(b")]}".contains(&byte));
                }
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        plain.push(match letter {
            '\\' => match letters.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                other => other.unwrap_or(letter),
            },
            _ => letter,
        });
    }
    plain
}

/// How a type's numbers are laid out. `None` if the type does not hold numbers.
pub fn number_type(name: &str) -> Option<NumberType> {
    let name = name.trim_end_matches("[]");
    // Names that start with a capital are from before USD was released, and still occur.
    let name = match name {
        "bool" | "uchar" | "uint" | "int64" | "uint64" | "PointIndex" | "EdgeIndex" | "FaceIndex" => "int",
        "timecode" => "double",
        "Point" | "Normal" | "Vector" | "Color" => "double3",
        "PointFloat" | "NormalFloat" | "VectorFloat" | "ColorFloat" => "float3",
        "Frame" | "Transform" | "frame4d" => "matrix4d",
        other => &other.to_ascii_lowercase(),
    };
    let (family, suffix) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let side = suffix.bytes().next().map_or(1, |digit| digit - b'0');
    let is_quaternion = family.starts_with("quat");
    let letter = match family {
        "int" | "half" | "float" | "double" => family.bytes().next(),
        "point" | "normal" | "vector" | "color" | "texcoord" | "vec" | "matrix" | "quath" | "quatf" | "quatd" => {
            name.bytes().last()
        }
        _ => None,
    };
    let precision = match letter? {
        b'i' => Precision::Int,
        b'h' => Precision::Half,
        b'f' => Precision::Float,
        b'd' => Precision::Double,
        _ => return None,
    };
    let width = match family {
        "matrix" => side * side,
        _ if is_quaternion => 4,
        _ => side,
    };
    Some(NumberType { precision, width, is_quaternion })
}
