//! What can be done with an answer while it streams.
//!
//! `follower` reads the JSON as it comes, and `place` says where in the type each value stands. This
//! file grows a partial value from that, and `lookout` finds a part that dooms the answer.
//! `prose` follows an answer in plain text.

mod follower;
mod lookout;
mod place;
mod prose;

use std::fmt;

pub(crate) use lookout::Lookout;

use crate::check::compiled::Compiled;
use crate::check::{Check, Options, registry};
use crate::checker::Checker;
use crate::llm_contract::LlmContract;
use crate::reply::TextId;
use crate::reply::stream::Stream;
use crate::reply::stream::preview::Opening;
use crate::request::dialect::Purpose;
use crate::shape::source::Quoting;
use crate::shape::types::Shaped;
use crate::shape::types::parts::{Growth, Segment};
use follower::Follower;
use place::{News, Place};
use prose::Prose;

/// What there is to show of a `T` that is still streaming. Nothing in it has been checked.
///
/// | `T` | Its partial value |
/// |---|---|
/// | A struct with `#[contract(partial)]` | Its twin, such as `PartialOrder`, in which each field is an `Option` |
/// | A string | A `String` that grows |
/// | A list or a set | A `Vec` that grows, of partial items |
/// | An `Option` or a pointer | An `Option` or a `Box` of the partial value inside |
/// | Any other type, such as a number, an enum, a date or a map | The type itself, once it is whole |
pub type Partial<T> = <T as Shaped>::__Partial;

/// Grows a typed partial value from a stream, for a user interface.
///
/// Call [`update`](Self::update) whenever the stream has grown. It reads only the new text, and
/// changes your value in place.
///
/// ```
/// use contract_core::{LlmContract, Stream};
///
/// #[derive(serde::Deserialize, LlmContract)]
/// #[contract(partial)]
/// struct Refund {
///     note: String,
///     euros: f64,
/// }
///
/// let mut stream = Stream::new();
/// let mut partials = Refund::checker().partials();
/// let mut shown: Option<PartialRefund> = None;
///
/// stream.feed_text(r#"{"note": "A broken mug", "euros": 19"#);
/// partials.update(&stream, &mut shown);
/// let so_far = shown.as_ref().unwrap();
/// assert_eq!((so_far.note.as_deref(), so_far.euros), (Some("A broken mug"), None));
///
/// stream.feed_text(".99}");
/// partials.update(&stream, &mut shown);
/// assert_eq!(shown.unwrap().euros, Some(19.99));
/// ```
#[must_use]
pub struct Partials<P> {
    subject: Subject,
    options: Options,
    grow: fn(&mut Option<P>, &[Segment], Growth<'_>),
    progress: Progress,
}

/// Which JSON of a stream is followed.
#[derive(Clone)]
pub(crate) enum Subject {
    Text(&'static Compiled),
    /// The text itself, as a string.
    Words,
    /// The arguments of the first call to the tool with this name.
    CallNamed(String, &'static Compiled),
    /// The arguments of the call at this index, if it is to one of these tools.
    CallAt(usize, Vec<TypedTool>),
}

#[derive(Clone)]
pub(crate) struct TypedTool {
    pub(crate) names: Vec<String>,
    pub(crate) contract: &'static Compiled,
}

/// How far one stream has been read.
#[derive(Clone, Default)]
struct Progress {
    text: Option<TextId>,
    /// The index of the tool that is being followed. It changes if a name comes in pieces.
    tool: Option<usize>,
    opening: Opening,
    follower: Option<Follower>,
    prose: Prose,
}

impl<T: LlmContract, P> Checker<T, P> {
    /// Follows the answer in the text of a stream.
    pub fn partials(&self) -> Partials<Partial<T>> {
        Partials::new(
            Subject::Text(registry::compiled::<T>()),
            self.options,
            T::__grow,
        )
    }

    /// Follows the arguments of the first call to the tool `name`, which takes a `T`.
    pub fn partials_of_tool(&self, name: &str) -> Partials<Partial<T>> {
        let subject = Subject::CallNamed(name.to_owned(), registry::compiled::<T>());
        Partials::new(subject, self.options, T::__grow)
    }
}

impl<P> Partials<P> {
    pub(crate) fn new(
        subject: Subject,
        mut options: Options,
        grow: fn(&mut Option<P>, &[Segment], Growth<'_>),
    ) -> Self {
        if !matches!(subject, Subject::Text(_)) {
            options.purpose = Purpose::Tool;
        }
        Self {
            subject,
            options,
            grow,
            progress: Progress::default(),
        }
    }

    /// Follows the text itself, and no JSON in it.
    pub(crate) fn of_words(self) -> Self {
        Self::new(Subject::Words, self.options, self.grow)
    }

    /// Makes a fresh follower of the call at `index`, with the same tools and options. Use it if you
    /// learn of more calls where the toolbox is out of reach. A follower of an answer ignores `index`.
    ///
    /// ```
    /// use contract_core::{LlmTools, Stream};
    ///
    /// #[derive(LlmTools)]
    /// #[contract(partial)]
    /// enum Desk {
    ///     /// Writes a note.
    ///     Note { text: String },
    /// }
    ///
    /// let first = Desk::toolbox().partials(0);
    /// let mut second = first.for_call(1);
    /// assert!(!second.update(&Stream::new(), &mut None));
    /// ```
    pub fn for_call(&self, index: usize) -> Self {
        let mut subject = self.subject.clone();
        if let Subject::CallAt(own, _) = &mut subject {
            *own = index;
        }
        Self::new(subject, self.options, self.grow)
    }

    /// Adds to `partial` what the stream has gained, and says whether there was anything.
    ///
    /// Give it the same variable each time. On another stream, as after a retry, it sets that to
    /// `None` and starts afresh.
    pub fn update(&mut self, stream: &Stream, partial: &mut Option<P>) -> bool {
        let found = self.subject.find(stream);
        let tool = found.as_ref().and_then(|found| found.tool);
        let mut has_changed = false;
        if self.progress.text != Some(stream.text_id()) || self.progress.tool != tool {
            has_changed = partial.take().is_some();
            self.progress = Progress {
                text: Some(stream.text_id()),
                tool,
                ..Progress::default()
            };
            if let Some(tool) = tool {
                (self.grow)(partial, &[Segment::Index(tool)], Growth::Opened);
                has_changed |= partial.is_some();
            }
        }
        if matches!(self.subject, Subject::Words) {
            self.progress.prose.read(stream.text(), &mut |growth| {
                (self.grow)(partial, &[], growth);
                has_changed |= partial.is_some();
            });
        }
        if let Some(found) = found {
            has_changed |= self.follow(&found, partial) == Some(true);
        }
        has_changed
    }

    fn follow(&mut self, found: &Found<'_>, partial: &mut Option<P>) -> Option<bool> {
        let check = Check {
            contract: found.contract,
            options: self.options,
            context: &&(),
            quoting: Quoting::default(),
        };
        if self.progress.follower.is_none() {
            let start = self.progress.opening.find(found.text)?;
            let root = Place::root(found.contract.shape(), self.options.sent_spellings());
            let segments = Vec::from_iter(found.tool.map(Segment::Index));
            self.progress.follower = Some(Follower::new(start, root, segments));
        }
        let grow = self.grow;
        let mut has_news = false;
        let follower = self.progress.follower.as_mut()?;
        follower.read(found.text, &mut |segments, place, news| {
            if !check.contract.plan().load.allows(segments.len()) {
                return;
            }
            has_news = true;
            match news {
                News::Opened(_) => grow(partial, segments, Growth::Opened),
                News::Text(text) => grow(partial, segments, Growth::Text(text)),
                News::Closed("null") => grow(partial, segments, Growth::Null),
                News::Closed(json) => {
                    let own_json = || check.own_json_of_part(place.node, json);
                    check.guarded(json, || grow(partial, segments, Growth::Closed(&own_json)));
                }
                News::UnknownKey(_) => {}
            }
        });
        Some(has_news && partial.is_some())
    }
}

/// The JSON that a [`Subject`] names in one stream.
struct Found<'a> {
    text: &'a str,
    contract: &'static Compiled,
    tool: Option<usize>,
}

impl Subject {
    fn find<'a>(&self, stream: &'a Stream) -> Option<Found<'a>> {
        let (text, contract, tool) = match self {
            Self::Words => return None,
            Self::Text(contract) => (stream.text(), *contract, None),
            Self::CallNamed(tool, contract) => {
                let mut calls = (0..stream.call_count()).filter_map(|index| stream.call(index));
                (calls.find(|(name, _)| name == tool)?.1, *contract, None)
            }
            Self::CallAt(index, tools) => {
                let (name, arguments) = stream.call(*index)?;
                let is_called = |tool: &TypedTool| tool.names.iter().any(|own| own == name);
                let tool = tools.iter().position(is_called)?;
                (arguments, tools[tool].contract, Some(tool))
            }
        };
        Some(Found {
            text,
            contract,
            tool,
        })
    }
}

impl<P> fmt::Debug for Partials<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Partials").finish_non_exhaustive()
    }
}
