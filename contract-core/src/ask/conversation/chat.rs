//! What lasts through all the user's turns, and how the next one starts.

use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::call::State;
use super::{Conversation, ConversationError};
use crate::ask::tools::Callable;
use crate::llm_contract::Checkable;
use crate::reply::Usage;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Chat {
    /// Sets the ids of its calls apart from those of every other chat.
    pub(super) seed: String,
    /// How many replies have had calls.
    pub(super) steps: usize,
    /// It grows with each change.
    pub(super) revision: u64,
    /// What the user has said while calls were under way.
    pub(super) said: Vec<String>,
    /// The tokens of the user's earlier turns.
    pub(super) earlier_usage: Usage,
}

impl Chat {
    /// The `opening` sets chats apart on a target that has no source of randomness.
    pub(super) fn new(opening: &str) -> Self {
        let [high, low] = [(); 2].map(|()| RandomState::new().hash_one(opening));
        Self {
            seed: format!("{high:016x}{low:016x}"),
            revision: 1,
            ..Self::default()
        }
    }

    pub(super) fn note_change(&mut self) {
        self.revision = self.revision.saturating_add(1);
    }
}

impl<S, T, P, Q> Conversation<S, T, P, Q>
where
    S: Callable<P::Target>,
    T: Checkable<Q::Target>,
    P: Deref<Target: 'static>,
    Q: Deref<Target: 'static>,
{
    /// Gives the user's next turn, after an answer, a failure or at any other time. The limits and
    /// the retries start afresh.
    ///
    /// The user may have changed their mind, so a call that has neither been approved nor started
    /// will not run, and the model is told so. The others get their results first.
    ///
    /// ```
    /// use contract_core::{Api, Completion, Conversation, LlmContract, Toolbox, Turn};
    ///
    /// let mut talk = Conversation::new(Toolbox::default(), bool::checker(), Api::Chat, "gpt-5", "Is 7 prime?")?;
    /// assert!(matches!(talk.receive(&Completion::from_text("true")), Turn::Answer(_)));
    ///
    /// talk.say("And 8?")?;
    /// assert!(matches!(talk.advance(), Turn::Ask));
    /// assert_eq!(talk.history()[2]["content"], "And 8?");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Fails for a blank text, which providers refuse.
    pub fn say(&mut self, text: impl Into<String>) -> Result<(), ConversationError> {
        let text = text.into();
        if text.trim().is_empty() {
            return Err(ConversationError::Blank);
        }
        for pending in &mut self.pending {
            if pending.state != State::Approved {
                pending.deny("The tool did not run, because the user wrote again first.");
            }
        }
        self.chat.said.push(text);
        self.chat.note_change();
        self.end_turn_once_whole();
        Ok(())
    }

    pub(super) fn begin_user_turn(&mut self, text: &str) {
        self.chat.earlier_usage = self.usage();
        self.calls_made = 0;
        self.session.begin_user_turn(text);
    }
}
