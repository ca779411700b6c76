//! Finds the call that a piece belongs to.

use super::arguments::{Progress, opens};
use super::{Call, Conflict, Input, Joiner, Owners, Piece, Stage, Twin};

/// The most unfinished calls among which to look for a piece's owner. It keeps the time linear.
const MOST_RIVALS: usize = 256;

/// What parts the words of a tool's name.
const SEPARATORS: [char; 3] = ['_', '-', '.'];

pub(super) enum Place {
    /// The piece holds nothing.
    Nowhere,
    /// The call that the piece's labels name.
    Own(usize),
    /// The only call that can take the piece, though the piece has an id or an index of its own.
    Strayed(usize),
    New(Option<Twin>),
}

impl Joiner {
    pub(super) fn place(&self, piece: &Piece<'_>) -> Result<Place, Conflict> {
        if piece.name.is_empty() && piece.arguments.is_empty() {
            return Ok(self.place_empty(piece));
        }
        if piece.stage == Stage::Listed {
            return Ok(Place::New(None));
        }
        if piece.name.is_empty() {
            self.place_nameless(piece)
        } else {
            self.place_named(piece)
        }
    }

    /// A piece with only labels matters if it brings a new call's id ahead of the name.
    fn place_empty(&self, piece: &Piece<'_>) -> Place {
        match self.labelled(piece) {
            Some(owners) if !owners.several && piece.stage != Stage::Listed => {
                Place::Own(owners.latest)
            }
            None if !piece.id.is_empty() => Place::New(None),
            _ => Place::Nowhere,
        }
    }

    fn place_nameless(&self, piece: &Piece<'_>) -> Result<Place, Conflict> {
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
            Some(at) => Place::New(Some(Twin::Same(at))),
            None => Place::New(None),
        })
    }

    fn place_named(&self, piece: &Piece<'_>) -> Result<Place, Conflict> {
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
            return Ok(Place::New(None));
        };
        let call = &self.calls[at];
        if call.has_other_index(piece) || call.has_other_id(piece) {
            return call.place_relabelled(at, piece);
        }
        if call.name.is_empty() {
            Ok(Place::Own(at))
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
            // A label that is known keeps the start of some arguments among the calls that have used it.
            let in_reach = owners.is_none_or(|owners| {
                !(is_opening || owners.several) || self.shares_label(at, piece)
            });
            if in_reach && self.calls[at].could_take(piece) {
                rivals.push(at);
            }
        }
        let latest = owners.map_or(self.calls.len().saturating_sub(1), |owners| owners.latest);
        let progress = |at: usize| self.calls[at].arguments.progress();
        // A `{}` that another call has followed is that call's whole arguments, unless the latest call has one too.
        if !self.calls.is_empty() && progress(latest) != Progress::Placeholder {
            rivals.retain(|&at| progress(at) != Progress::Placeholder);
        }
        match rivals[..] {
            [] => Ok(None),
            // An earlier call with no arguments so far may have none, so it takes no piece on a guess.
            [at] if at == latest || progress(at) == Progress::Open => Ok(Some(at)),
            _ => Err(Conflict::SeveralOwners),
        }
    }

    fn shares_label(&self, at: usize, piece: &Piece<'_>) -> bool {
        let call = &self.calls[at];
        let is_foreign = self.by_id.contains_key(&*piece.id) && call.id != piece.id;
        let is_same = (!piece.id.is_empty() && call.id == piece.id) || piece.index.is_none();
        !is_foreign && (is_same || call.index == piece.index)
    }

    fn in_call(&self, at: usize, piece: &Piece<'_>) -> Place {
        let call = &self.calls[at];
        let is_labelled =
            self.labelled(piece).is_some() || (piece.id.is_empty() && piece.index.is_none());
        if is_labelled && !call.has_other_index(piece) && !call.has_other_id(piece) {
            Place::Own(at)
        } else {
            Place::Strayed(at)
        }
    }
}

impl Call {
    fn is_full(&self) -> bool {
        self.input == Input::Json && self.arguments.progress() == Progress::Whole
    }

    fn has_other_id(&self, piece: &Piece<'_>) -> bool {
        !self.id.is_empty() && !piece.id.is_empty() && self.id != piece.id
    }

    fn has_other_index(&self, piece: &Piece<'_>) -> bool {
        self.index.is_some() && piece.index.is_some() && self.index != piece.index
    }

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

    /// A named piece whose id or index is not this call's. As a rule, it starts a call.
    fn place_relabelled(&self, at: usize, piece: &Piece<'_>) -> Result<Place, Conflict> {
        let progress = self.arguments.progress();
        let is_delta = piece.stage == Stage::Delta;
        let shares_no_label = self.has_other_index(piece) && self.has_other_id(piece);
        if self.name != piece.name {
            if !is_delta || progress != Progress::Blank || !self.has_tail(&piece.name) {
                return Ok(Place::New(None));
            }
            return if self.has_other_index(piece) {
                Err(Conflict::TwoNames)
            } else {
                Ok(Place::Strayed(at))
            };
        }
        // Some gateways give the finished call another id or index than they announced.
        if piece.stage == Stage::End && !self.ended && !shares_no_label {
            return Ok(Place::Own(at));
        }
        if is_delta && progress == Progress::Open && (self.drifted || continues(&piece.arguments)) {
            return Ok(Place::Strayed(at));
        }
        // New labels show no new call where they have changed within a call, or where the id has gone.
        if self.drifted || (piece.id.is_empty() && !self.id.is_empty()) {
            return Ok(Place::New(Some(Twin::Namesake(at))));
        }
        Ok(Place::New(None))
    }

    /// A piece with this call's name, and no label against it.
    fn place_namesake(&self, at: usize, piece: &Piece<'_>) -> Place {
        let has_id = !self.id.is_empty();
        let states_it = matches!(piece.stage, Stage::Arguments | Stage::End);
        if self.input == Input::Text
            || continues(&piece.arguments)
            || (states_it && (has_id || !self.ended))
        {
            return Place::Own(at);
        }
        match (self.arguments.progress(), has_id) {
            (Progress::Whole, true) if opens(&piece.arguments) => Place::New(Some(Twin::Same(at))),
            (_, true) => Place::Own(at),
            (Progress::Blank | Progress::Open, false)
                if !self.ended && piece.stage != Stage::Start =>
            {
                Place::Own(at)
            }
            (_, false) => Place::New(Some(Twin::Namesake(at))),
        }
    }

    /// A piece with another name than this call's, and no label against it. It is more of the name, or a new call.
    fn place_other_name(&self, at: usize, piece: &Piece<'_>) -> Result<Place, Conflict> {
        let has_id = !self.id.is_empty();
        let is_tail = self.has_tail(&piece.name);
        let has_grown = piece.name.starts_with(&self.name);
        let progress = self.arguments.progress();
        if piece.stage == Stage::Delta && progress == Progress::Blank {
            let starts_a_word = self.name.starts_with(char::is_lowercase)
                && !piece.name.starts_with(char::is_lowercase);
            // A host that gives ids gives one to each call, and the arguments start once the name is whole.
            let is_more_of_it =
                piece.arguments.is_empty() && (piece.id.is_empty() || starts_a_word);
            return if is_tail || (has_id && (has_grown || is_more_of_it)) {
                Ok(Place::Own(at))
            } else if !has_id && opens(&piece.arguments) && !has_grown && !starts_a_word {
                Ok(Place::New(None))
            } else {
                Err(Conflict::TwoNames)
            };
        }
        let renames_it = matches!(piece.stage, Stage::Arguments | Stage::End) && !self.ended;
        let may_be_its_name = is_tail || (has_id && (has_grown || progress == Progress::Open));
        if renames_it || may_be_its_name || continues(&piece.arguments) {
            return Err(Conflict::TwoNames);
        }
        Ok(Place::New(None))
    }
}

/// Whether a piece can only be the middle or the end of some arguments.
fn continues(arguments: &str) -> bool {
    !arguments.trim().is_empty() && !opens(arguments)
}
