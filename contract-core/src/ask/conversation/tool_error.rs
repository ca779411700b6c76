//! Decides which errors of a tool the model may read.

use std::any::type_name;
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::{self, Display};

/// What the model hears of any other error. A payment that timed out may have been made.
pub(super) const FAILED: &str = "The tool failed, and it is not known whether it had any effect.";

thread_local! {
    /// The words of the last `ForModel` that was displayed. A handler's error is known only as
    /// `Display`, so this is how one is found inside a `Box` or another crate's wrapper.
    static DISPLAYED: Cell<Option<String>> = const { Cell::new(None) };
}

/// An error of a tool that the model may read. It can be told from a database's error, which may hold
/// an address or a password, also inside a `Box<dyn Error>` or an `anyhow::Error`.
///
/// ```
/// use contract_core::ForModel;
///
/// fn stock(sku: &str) -> Result<u32, Box<dyn std::error::Error>> {
///     if sku != "MUG" {
///         return Err(ForModel::new("There is no such item.").into()); // The model reads this.
///     }
///     Ok("12".parse()?) // It would only hear that the tool failed.
/// }
/// assert_eq!(stock("CUP").unwrap_err().to_string(), "There is no such item.");
/// ```
#[derive(Clone, Debug)]
pub struct ForModel(String);

impl ForModel {
    /// Marks these words as being for the model.
    pub fn new(words: impl Display) -> Self {
        Self(words.to_string())
    }
}

impl Display for ForModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let _ = DISPLAYED.try_with(|displayed| displayed.set(Some(self.0.clone())));
        f.write_str(&self.0)
    }
}

impl std::error::Error for ForModel {}

/// Gives all of a string, and of any other error only the marked words in it.
pub(super) fn words_for_model<E: Display>(error: &E) -> Option<String> {
    // `TypeId` would rule out an error that borrows.
    let strings = [
        type_name::<str>(),
        type_name::<String>(),
        type_name::<Box<str>>(),
        type_name::<Cow<'_, str>>(),
    ];
    if strings.contains(&type_name::<E>().trim_start_matches('&')) {
        return Some(error.to_string());
    }
    DISPLAYED.try_with(Cell::take).ok()?;
    // The alternate form has the causes too.
    drop(format!("{error:#}"));
    DISPLAYED.try_with(Cell::take).ok()?
}
