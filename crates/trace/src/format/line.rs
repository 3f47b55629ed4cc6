//! The fields of an event's line.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};

/// The fields of all kinds of event. Others are passed over.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Line<'a> {
    pub(super) t: Number,
    pub(super) elapsed: Option<f64>,
    pub(super) event: Kind,
    #[serde(borrow, default)]
    pub(super) user: Cow<'a, str>,
    pub(super) user_index: Option<usize>,
    #[serde(borrow, default)]
    pub(super) task: Cow<'a, str>,
    pub(super) index: Option<u64>,
    #[serde(borrow, default)]
    pub(super) host: Cow<'a, str>,
    #[serde(borrow, default)]
    pub(super) vm: Cow<'a, str>,
    pub(super) cores: Option<u32>,
    pub(super) gpus: Option<u32>,
    #[serde(default)]
    pub(super) also: Vec<Share>,
    #[serde(default)]
    pub(super) work: Number,
    #[serde(default)]
    pub(super) input: Number,
    #[serde(default)]
    pub(super) output: Number,
    #[serde(default)]
    pub(super) memory: Number,
    #[serde(default)]
    pub(super) estimate: Number,
    pub(super) after_start: Option<f64>,
    #[serde(borrow, default)]
    pub(super) on: Cow<'a, str>,
    pub(super) staged: Option<bool>,
    #[serde(default)]
    pub(super) spans: bool,
    pub(super) timing: Option<&'a str>,
    pub(super) overrun: Option<&'a str>,
    #[serde(default)]
    pub(super) delay: Number,
    pub(super) state: Option<&'a str>,
    #[serde(default)]
    pub(super) again: bool,
    #[serde(borrow, default)]
    pub(super) src: Cow<'a, str>,
    #[serde(borrow, default)]
    pub(super) dst: Cow<'a, str>,
    #[serde(default)]
    pub(super) bytes: Number,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    #[default]
    Submit,
    Assign,
    Start,
    End,
    Finish,
    Drop,
    Send,
    Arrive,
    Down,
    Up,
    Request,
    Refuse,
    Place,
    Ready,
    Migrate,
    Land,
    Release,
    Sleep,
    Wake,
    Close,
}

/// A further host of a task that spans several, and its cores there.
#[derive(Debug, Deserialize)]
pub(super) struct Share {
    pub(super) host: String,
    pub(super) cores: u32,
}

/// JSON has no infinity, so `null` stands for it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Number(pub(super) f64);

impl<'de> Deserialize<'de> for Number {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Option::deserialize(deserializer)?.unwrap_or(f64::INFINITY)))
    }
}
