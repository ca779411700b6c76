//! Joins the pieces of tool calls, for every API.
//!
//! Gateways leave out, repeat and renumber a piece's id, index and name, so none of the three is
//! trusted alone. `place` finds the call that a piece belongs to, `arguments` grows that call's
//! text, and `settle` folds repeats once the reply is over. Where the pieces have no consistent
//! reading, or more than one, the result is a [`Conflict`].
//!
//! A piece's id and index are called its labels. A reader of an API only makes [`Piece`]s, so what
//! a new gateway does to them is dealt with here, once for all APIs.

mod arguments;
mod place;
mod settle;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;

use super::call::Input;
use crate::json::{Item, Kind};
use arguments::{Arguments, Progress};
use place::Destination;

/// The most calls that one reply may hold.
const MOST_CALLS: usize = 100_000;

/// Why the pieces give no list of calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Conflict {
    NoOwner,
    SeveralOwners,
    TwoNames,
    TwoArguments,
    OneOrTwo,
    Unlisted,
    TooMany,
}

impl Conflict {
    pub(super) fn message(self) -> String {
        match self {
            Self::NoOwner => "a piece of a tool call belongs to no named call".to_owned(),
            Self::SeveralOwners => {
                "a piece of a tool call could belong to more than one call".to_owned()
            }
            Self::TwoNames => "a tool call came with two different names".to_owned(),
            Self::TwoArguments => {
                "a tool call came with two different sets of arguments".to_owned()
            }
            Self::OneOrTwo => {
                "nothing tells whether a tool call was sent twice or made twice".to_owned()
            }
            Self::Unlisted => {
                "a streamed tool call is missing from the final list of calls".to_owned()
            }
            Self::TooMany => format!("the reply passes the limit of {MOST_CALLS} tool calls"),
        }
    }
}

/// What an event says that its piece is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Stage {
    /// A whole call, as a body lists it.
    Listed,
    /// The announcement of a call. The call is unfinished until its arguments or its end come.
    Start,
    /// Any part of a call.
    #[default]
    Delta,
    /// All the arguments of a call, stated after its deltas.
    Arguments,
    /// The whole call, stated after its deltas.
    End,
}

/// What one event holds of one call. A text that it does not have is empty.
#[derive(Default)]
pub(super) struct Piece<'a> {
    pub(super) stage: Stage,
    pub(super) id: Cow<'a, str>,
    /// The second id by which Responses names a call in its deltas.
    pub(super) item_id: Cow<'a, str>,
    pub(super) index: Option<u64>,
    pub(super) name: Cow<'a, str>,
    pub(super) arguments: Cow<'a, str>,
    pub(super) input: Input,
}

impl<'a> Piece<'a> {
    /// A piece whose arguments are JSON, or JSON inside a string. Their text is kept, to be judged
    /// as strictly.
    pub(super) fn new(stage: Stage, id: Item<'a>, name: Item<'a>, arguments: Item<'a>) -> Self {
        let arguments = match arguments.kind() {
            Kind::Null | Kind::String => arguments.text(),
            _ => arguments.raw().into(),
        };
        Self {
            stage,
            id: id.text(),
            name: name.text(),
            arguments,
            ..Self::default()
        }
    }

    pub(super) fn at(self, index: Item<'_>) -> Self {
        Self {
            index: index_in(index),
            ..self
        }
    }

    /// The id by which to look for the call.
    fn key(&self) -> &str {
        if self.id.is_empty() {
            &self.item_id
        } else {
            &self.id
        }
    }
}

/// An index, which some gateways write as a string.
pub(super) fn index_in(index: Item<'_>) -> Option<u64> {
    index.u64().or_else(|| index.text().parse().ok())
}

/// A call whose pieces are still coming, with the evidence that `settle` will weigh.
#[derive(Clone, Debug, Default)]
struct PartialCall {
    id: String,
    index: Option<u64>,
    name: String,
    arguments: Arguments,
    input: Input,
    twin: Option<Twin>,
    /// It was announced, and neither its arguments nor its end have come.
    only_announced: bool,
    /// An event said that it is over, or it came whole.
    ended: bool,
    /// It took a piece whose id or index was not its own.
    drifted: bool,
    /// Its name came again, so a piece that started another call of the same tool may have gone
    /// into it.
    named_twice: bool,
    /// It came whole, in a list.
    listed: bool,
}

/// An earlier call that this one may repeat. Only the arguments can tell, so `settle` decides.
#[derive(Clone, Copy, Debug)]
enum Twin {
    /// The labels say that it is the same call, so the arguments must agree.
    Same(usize),
    /// Only the name is the same, so the arguments must differ.
    Namesake(usize),
}

/// The calls that have used an id or an index.
#[derive(Clone, Copy, Debug)]
struct Owners {
    /// The position of the last call that used it.
    latest: usize,
    /// Whether more than one call has used it, so that it names none of them for sure.
    several: bool,
}

impl Owners {
    /// Notes in `owners` that the call at `at` uses `label`.
    fn note<L: Eq + Hash>(owners: &mut HashMap<L, Self>, label: L, at: usize) {
        let owners = owners.entry(label).or_insert(Self {
            latest: at,
            several: false,
        });
        owners.several |= owners.latest != at;
        owners.latest = at;
    }
}

/// The calls of one reply, while their pieces come.
#[derive(Clone, Debug, Default)]
pub(super) struct Joiner {
    calls: Vec<PartialCall>,
    by_id: HashMap<String, Owners>,
    by_index: HashMap<u64, Owners>,
    /// The calls that have not ended, and whose arguments are not whole.
    waiting: BTreeSet<usize>,
    /// The indexes of the pieces that went to a call which their labels did not name.
    strayed: HashSet<Option<u64>>,
    /// How many pieces held a name or some arguments.
    filled: usize,
    conflict: Option<Conflict>,
}

impl Joiner {
    pub(super) fn count(&self) -> usize {
        self.calls.len()
    }

    /// The name and the arguments of a call so far. A placeholder counts as no arguments, since
    /// others may take its place.
    pub(super) fn so_far(&self, index: usize) -> Option<(&str, &str)> {
        let call = self.calls.get(index)?;
        let arguments = if call.arguments.are_absent() {
            ""
        } else {
            &call.arguments.text
        };
        Some((&call.name, arguments))
    }

    /// A count that grows with each piece that holds a name or some arguments.
    pub(super) fn size(&self) -> usize {
        self.filled
    }

    pub(super) fn add(&mut self, piece: &Piece<'_>) {
        self.filled += usize::from(!piece.name.is_empty() || !piece.arguments.is_empty());
        if self.conflict.is_none() {
            self.conflict = self.try_add(piece).err();
        }
    }

    /// Notes the event that ends the call at `index`.
    pub(super) fn end(&mut self, index: u64) {
        if let Some(owners) = self.by_index.get(&index) {
            let call = &mut self.calls[owners.latest];
            call.only_announced = false;
            call.ended = true;
            self.waiting.remove(&owners.latest);
        }
    }

    fn try_add(&mut self, piece: &Piece<'_>) -> Result<(), Conflict> {
        let at = match self.place(piece)? {
            Destination::Nowhere => return Ok(()),
            Destination::New(twin) => self.open(piece, twin)?,
            Destination::Own(at) => {
                self.learn_labels(at, piece);
                at
            }
            Destination::Strayed(at) => {
                self.calls[at].drifted = true;
                self.strayed.insert(piece.index);
                at
            }
        };
        let call = &mut self.calls[at];
        call.take_name(&piece.name);
        call.take_arguments(piece)?;
        if call.ended || call.arguments.progress() == Progress::Whole {
            self.waiting.remove(&at);
        } else {
            self.waiting.insert(at);
        }
        Ok(())
    }

    fn open(&mut self, piece: &Piece<'_>, twin: Option<Twin>) -> Result<usize, Conflict> {
        let at = self.calls.len();
        if at == MOST_CALLS {
            return Err(Conflict::TooMany);
        }
        let only_announced = piece.stage == Stage::Start;
        let listed = piece.stage == Stage::Listed;
        self.calls.push(PartialCall {
            twin,
            only_announced,
            listed,
            input: piece.input,
            ..PartialCall::default()
        });
        self.learn_labels(at, piece);
        Ok(at)
    }

    /// Gives a call the id and the index that it lacks.
    fn learn_labels(&mut self, at: usize, piece: &Piece<'_>) {
        let call = &mut self.calls[at];
        // The id to answer is the one that the finished call has.
        if !piece.id.is_empty() && (call.id.is_empty() || piece.stage == Stage::End) {
            call.id = piece.id.to_string();
            Owners::note(&mut self.by_id, call.id.clone(), at);
        }
        if !piece.item_id.is_empty() && piece.stage == Stage::Start {
            Owners::note(&mut self.by_id, piece.item_id.to_string(), at);
        }
        if let (None, Some(index)) = (call.index, piece.index) {
            call.index = Some(index);
            Owners::note(&mut self.by_index, index, at);
        }
    }
}

impl PartialCall {
    /// A name may come again, grow, or come in pieces.
    fn take_name(&mut self, name: &str) {
        if name.is_empty() {
            return;
        }
        self.named_twice |= name == self.name;
        if name.starts_with(&self.name) {
            self.name.clear();
        }
        self.name += name;
    }

    fn take_arguments(&mut self, piece: &Piece<'_>) -> Result<(), Conflict> {
        match piece.stage {
            Stage::Delta if self.input == Input::Text => self.arguments.append(&piece.arguments),
            Stage::Delta => {
                self.only_announced &= piece.arguments.trim().is_empty();
                self.arguments.add(&piece.arguments);
            }
            // An announcement that comes again must not put its placeholder among the arguments.
            Stage::Start if piece.arguments == "{}" && !self.arguments.text.is_empty() => {}
            Stage::Start => self.arguments.add(&piece.arguments),
            Stage::Listed | Stage::Arguments | Stage::End => {
                self.only_announced = false;
                self.ended |= piece.stage != Stage::Arguments;
                if !self.arguments.confirm(Arguments::of(&piece.arguments)) {
                    return Err(Conflict::TwoArguments);
                }
            }
        }
        Ok(())
    }
}
