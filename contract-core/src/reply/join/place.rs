//! Finds the call that a piece belongs to.

use super::arguments::{Progress, opens};
use super::{Conflict, Input, Joiner, Owners, PartialCall, Piece, Stage, Twin};

/// The most unfinished calls among which to look for a piece's owner. It keeps the time linear.
const MOST_RIVALS: usize = 256;

/// The characters that stand between the words of a tool's name.
const SEPARATORS: [char; 3] = ['_', '-', '.'];

/// Where a piece goes. A number is the position of a call in the joiner's list.
pub(super) enum Destination {
    /// The piece holds nothing.
    Nowhere,
    /// The call that the piece's labels name.
    Own(usize),
    /// The only call that can take the piece, though the piece has an id or an index of its own.
    Strayed(usize),
    /// The piece starts a call, which may turn out to repeat an earlier one.
    New(Option<Twin>),
}

impl Joiner {
    pub(super) fn place(&self, piece: &Piece<'_>) -> Result<Destination, Conflict> {
        if piece.name.is_empty() && piece.arguments.is_empty() {
            return Ok(self.place_empty(piece));
        }
        if piece.stage == Stage::Listed {
            return Ok(Destination::New(None));
        }
        if piece.name.is_empty() {
            self.place_nameless(piece)
        } else {
            self.place_named(piece)
        }
    }

    /// A piece with only labels matters if it brings a new call's id ahead of the name.
    fn place_empty(&self, piece: &Piece<'_>) -> Destination {
        match self.labelled(piece) {
            Some(owners) if !owners.several && piece.stage != Stage::Listed => {
                Destination::Own(owners.latest)
            }
            None if !piece.id.is_empty() => Destination::New(None),
            _ => Destination::Nowhere,
        }
    }

    /// Places a piece with arguments and no name. Its labels decide if they name one call that has
    /// room for it. Otherwise it goes to the only call that can take it.
    fn place_nameless(&self, piece: &Piece<'_>) -> Result<Destination, Conflict> {
        let owners = self.labelled(piece);
        if let Some(Owners {
            latest,
            several: false,
        }) = owners
        {
            let call = &self.calls[latest];
            if !call.is_full() || piece.arguments.trim().is_empty() {
                self.check_labels_agree(latest, piece)?;
                return Ok(self.in_call(latest, piece));
            }
        }
        if let Some(at) = self.sole_taker(piece, owners)? {
            return Ok(self.in_call(at, piece));
        }
        let latest = owners
            .map(|owners| owners.latest)
            .or(self.calls.len().checked_sub(1));
        Ok(match latest {
            Some(at) if piece.stage != Stage::Delta => self.in_call(at, piece),
            Some(at) if !opens(&piece.arguments) => self.in_call(at, piece),
            // Either the arguments come again, or this is a new call whose name comes late.
            Some(at) => Destination::New(Some(Twin::Same(at))),
            None => Destination::New(None),
        })
    }

    /// Places a piece with a name, which may start a call or may repeat the name of one.
    fn place_named(&self, piece: &Piece<'_>) -> Result<Destination, Conflict> {
        let owners = self.labelled(piece);
        // Arguments that start in mid-value start no call, whatever labels they have.
        if piece.stage == Stage::Delta && piece.input == Input::Json && continues(&piece.arguments)
        {
            let is_named = owners
                .is_some_and(|owners| !owners.several && !self.calls[owners.latest].is_full());
            if !is_named && let Some(at) = self.sole_taker(piece, owners)? {
                return Ok(self.in_call(at, piece));
            }
        }
        let Some(at) = owners
            .map(|owners| owners.latest)
            .or(self.calls.len().checked_sub(1))
        else {
            return Ok(Destination::New(None));
        };
        let call = &self.calls[at];
        if call.has_other_index(piece) || call.has_other_id(piece) {
            return call.place_relabelled(at, piece);
        }
        if call.name.is_empty() {
            Ok(Destination::Own(at))
        } else if call.name == piece.name {
            Ok(call.place_namesake(at, piece))
        } else {
            call.place_other_name(at, piece)
        }
    }

    /// The calls that the piece's id names, or else its index.
    fn labelled(&self, piece: &Piece<'_>) -> Option<Owners> {
        let by_id = self.by_id.get(piece.key()).copied();
        let by_index = piece
            .index
            .and_then(|index| self.by_index.get(&index))
            .copied();
        match (by_id, by_index) {
            // Where calls share an id, their indexes may still tell them apart.
            (Some(by_id), Some(by_index)) if by_id.several => Some(by_index),
            _ => by_id.or(by_index),
        }
    }

    /// The id names the call at `at`, so the index must not name another that could take the piece.
    fn check_labels_agree(&self, at: usize, piece: &Piece<'_>) -> Result<(), Conflict> {
        let by_index = piece.index.and_then(|index| self.by_index.get(&index));
        match by_index {
            Some(other)
                if self.calls[at].has_other_index(piece)
                    && self.waiting.contains(&other.latest) =>
            {
                Err(Conflict::SeveralOwners)
            }
            _ => Ok(()),
        }
    }

    /// The one waiting call that can take a piece whose labels name none, or several.
    fn sole_taker(
        &self,
        piece: &Piece<'_>,
        owners: Option<Owners>,
    ) -> Result<Option<usize>, Conflict> {
        if self.waiting.len() > MOST_RIVALS {
            return Err(Conflict::SeveralOwners);
        }
        let is_opening = opens(&piece.arguments);
        let mut rivals = Vec::new();
        for &at in &self.waiting {
            // A label that is known keeps the start of some arguments among the calls that have
            // used it.
            let in_reach = owners.is_none_or(|owners| {
                !(is_opening || owners.several) || self.shares_label(at, piece)
            });
            if in_reach && self.calls[at].could_take(piece) {
                rivals.push(at);
            }
        }
        let latest = owners.map_or(self.calls.len().saturating_sub(1), |owners| owners.latest);
        let progress = |at: usize| self.calls[at].arguments.progress();
        // A `{}` that another call has followed is that call's whole arguments, unless the latest
        // call has one too.
        if !self.calls.is_empty() && progress(latest) != Progress::Placeholder {
            rivals.retain(|&at| progress(at) != Progress::Placeholder);
        }
        match rivals[..] {
            [] => Ok(None),
            // An earlier call with no arguments so far may have none, so it takes no piece on a
            // guess.
            [at] if at == latest || progress(at) == Progress::Open => Ok(Some(at)),
            _ => Err(Conflict::SeveralOwners),
        }
    }

    /// Whether the piece has the id or the index of the call at `at`, and not another call's id.
    fn shares_label(&self, at: usize, piece: &Piece<'_>) -> bool {
        let call = &self.calls[at];
        let is_foreign = self.by_id.contains_key(&*piece.id) && call.id != piece.id;
        let is_same = (!piece.id.is_empty() && call.id == piece.id) || piece.index.is_none();
        !is_foreign && (is_same || call.index == piece.index)
    }

    /// Sends a piece to the call at `at`, and says whether the piece's labels agree with that.
    fn in_call(&self, at: usize, piece: &Piece<'_>) -> Destination {
        let call = &self.calls[at];
        let is_labelled =
            self.labelled(piece).is_some() || (piece.id.is_empty() && piece.index.is_none());
        if is_labelled && !call.has_other_index(piece) && !call.has_other_id(piece) {
            Destination::Own(at)
        } else {
            Destination::Strayed(at)
        }
    }
}

impl PartialCall {
    /// Whether the call's JSON has closed, so that it has no room for more.
    fn is_full(&self) -> bool {
        self.input == Input::Json && self.arguments.progress() == Progress::Whole
    }

    fn has_other_id(&self, piece: &Piece<'_>) -> bool {
        !self.id.is_empty() && !piece.id.is_empty() && self.id != piece.id
    }

    fn has_other_index(&self, piece: &Piece<'_>) -> bool {
        self.index.is_some() && piece.index.is_some() && self.index != piece.index
    }

    /// Whether nothing in the name or the arguments of the piece speaks against this call.
    fn could_take(&self, piece: &Piece<'_>) -> bool {
        if self.name.is_empty() && (self.has_other_id(piece) || self.has_other_index(piece)) {
            return false;
        }
        if !self.name.is_empty() && !piece.name.is_empty() && self.name != piece.name {
            return false;
        }
        self.arguments.progress() == Progress::Open || !continues(&piece.arguments)
    }

    /// Whether `name` reads as the rest of this call's name.
    fn has_tail(&self, name: &str) -> bool {
        name.starts_with(SEPARATORS) || self.name.ends_with(SEPARATORS)
    }

    /// Places a named piece whose id or index is not this call's. As a rule, it starts a call.
    fn place_relabelled(&self, at: usize, piece: &Piece<'_>) -> Result<Destination, Conflict> {
        let progress = self.arguments.progress();
        let is_delta = piece.stage == Stage::Delta;
        let shares_no_label = self.has_other_index(piece) && self.has_other_id(piece);
        if self.name != piece.name {
            if !is_delta || progress != Progress::Blank || !self.has_tail(&piece.name) {
                return Ok(Destination::New(None));
            }
            return if self.has_other_index(piece) {
                Err(Conflict::TwoNames)
            } else {
                Ok(Destination::Strayed(at))
            };
        }
        // Some gateways give the finished call another id or index than they announced.
        if piece.stage == Stage::End && !self.ended && !shares_no_label {
            return Ok(Destination::Own(at));
        }
        if is_delta && progress == Progress::Open && (self.drifted || continues(&piece.arguments)) {
            return Ok(Destination::Strayed(at));
        }
        // New labels show no new call where they have changed within a call, or where the id has
        // gone.
        if self.drifted || (piece.id.is_empty() && !self.id.is_empty()) {
            return Ok(Destination::New(Some(Twin::Namesake(at))));
        }
        Ok(Destination::New(None))
    }

    /// Places a piece that has this call's name, and no label that speaks against this call.
    fn place_namesake(&self, at: usize, piece: &Piece<'_>) -> Destination {
        let has_id = !self.id.is_empty();
        let states_it = matches!(piece.stage, Stage::Arguments | Stage::End);
        if self.input == Input::Text
            || continues(&piece.arguments)
            || (states_it && (has_id || !self.ended))
        {
            return Destination::Own(at);
        }
        match (self.arguments.progress(), has_id) {
            (Progress::Whole, true) if opens(&piece.arguments) => {
                Destination::New(Some(Twin::Same(at)))
            }
            (_, true) => Destination::Own(at),
            (Progress::Blank | Progress::Open, false)
                if !self.ended && piece.stage != Stage::Start =>
            {
                Destination::Own(at)
            }
            (_, false) => Destination::New(Some(Twin::Namesake(at))),
        }
    }

    /// Places a piece that has another name, and no label that speaks against this call. It holds
    /// either more of this call's name, or the start of a new call.
    fn place_other_name(&self, at: usize, piece: &Piece<'_>) -> Result<Destination, Conflict> {
        let has_id = !self.id.is_empty();
        let is_tail = self.has_tail(&piece.name);
        let has_grown = piece.name.starts_with(&self.name);
        let progress = self.arguments.progress();
        if piece.stage == Stage::Delta && progress == Progress::Blank {
            let starts_a_word = self.name.starts_with(char::is_lowercase)
                && !piece.name.starts_with(char::is_lowercase);
            // A host that gives ids gives one to each call, and the arguments start once the name
            // is whole.
            let is_more_of_it =
                piece.arguments.is_empty() && (piece.id.is_empty() || starts_a_word);
            return if is_tail || (has_id && (has_grown || is_more_of_it)) {
                Ok(Destination::Own(at))
            } else if !has_id && opens(&piece.arguments) && !has_grown && !starts_a_word {
                Ok(Destination::New(None))
            } else {
                Err(Conflict::TwoNames)
            };
        }
        let renames_it = matches!(piece.stage, Stage::Arguments | Stage::End) && !self.ended;
        let may_be_its_name = is_tail || (has_id && (has_grown || progress == Progress::Open));
        if renames_it || may_be_its_name || continues(&piece.arguments) {
            return Err(Conflict::TwoNames);
        }
        Ok(Destination::New(None))
    }
}

/// Whether a piece can only be the middle or the end of some arguments.
fn continues(arguments: &str) -> bool {
    !arguments.trim().is_empty() && !opens(arguments)
}
