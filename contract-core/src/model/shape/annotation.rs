//! Titles, defaults and examples. They are told to the model, and are no part of a hash.

use super::Node;

/// What helps the model with a value, and rules nothing out.
#[derive(Clone)]
pub(crate) enum Annotation {
    Title(String),
    Default(Shown),
    Example(Shown),
}

/// The JSON text of a value.
#[derive(Clone)]
pub(crate) enum Shown {
    Given(String),
    /// The user's code makes the value, so it runs only when a schema is written.
    Made(fn() -> Option<String>),
}

impl Shown {
    /// Gives `None` for a value that differs each time, such as a new id.
    pub(crate) fn text(&self) -> Option<String> {
        match self {
            Self::Given(text) => Some(text.clone()),
            Self::Made(make) => {
                let (first, second) = std::panic::catch_unwind(|| (make(), make())).ok()?;
                if first == second { first } else { None }
            }
        }
    }
}

impl Node {
    /// Tells the model what it gets by leaving a field out.
    pub fn with_default(mut self, make: fn() -> Option<String>) -> Self {
        self.annotations
            .push(Annotation::Default(Shown::Made(make)));
        self
    }

    /// Shows the model a value.
    pub fn with_example(mut self, make: fn() -> Option<String>) -> Self {
        self.annotations
            .push(Annotation::Example(Shown::Made(make)));
        self
    }
}
