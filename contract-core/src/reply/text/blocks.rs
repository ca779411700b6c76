//! What a reading of a reply finds: the blocks that may be the answer, and the text that is not reasoning.

use std::ops::Range;

/// A fence's body, or a bracket in the prose.
pub(crate) struct Block {
    pub(crate) span: Range<usize>,
    pub(crate) syntax: Syntax,
    pub(crate) place: Place,
}

/// How much of a block is JSON.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    Json,
    /// The block ends, but is not JSON.
    Broken,
    /// The block is not JSON, and never ends.
    Unclosed,
    /// The block is a well-formed start of JSON that runs to the end of the text.
    Cut,
}

/// Where a block stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Prose,
    /// Where the model does not give a value as its whole answer: among other words in a quotation, or as a bare scalar
    /// with more text across a mark.
    Aside,
    /// In a fence that is labelled as JSON, or not at all.
    Fence,
    /// In a fence that is labelled with another language.
    ForeignFence,
}

#[derive(Default)]
pub(crate) struct Found {
    /// The stretches of text that are neither reasoning nor marks, trimmed.
    pub(crate) pieces: Vec<Range<usize>>,
    pub(crate) blocks: Vec<Block>,
    /// What starts before this offset may be reasoning, since a closing tag follows that may or may not be real.
    pub(crate) doubtful_before: usize,
}

impl Found {
    /// The one piece that is left of the reply, if it is surely no reasoning.
    pub(crate) fn only_piece(&self) -> Option<&Range<usize>> {
        match self.pieces.as_slice() {
            [piece] if piece.start >= self.doubtful_before => Some(piece),
            _ => None,
        }
    }

    /// Whether a block is the model's own word, so that it can be the answer. Any other can only stand against one.
    pub(crate) fn can_answer(&self, block: &Block) -> bool {
        block.place != Place::Aside && block.span.start >= self.doubtful_before
    }
}
