//! Checks a value again after it has been stored.

use std::ops::Deref;

use crate::check::extract::Extract;
use crate::check::recheck::Stored;
use crate::check::schema::full::Origin;
use crate::check::{Check, registry};
use crate::checker::Checker;
use crate::llm_contract::Checkable;
use crate::request::dialect::Dialect;
use crate::shape::types::raw_json;
use crate::verdict::{Accepted, Rejection};

impl<T: Checkable<C>, C: ?Sized + 'static, P: Deref<Target = C>> Checker<T, P> {
    /// Checks the JSON that serde wrote for an [`Accepted`] value, by today's rules and context.
    ///
    /// Unlike a reply, the text is JSON and nothing else, and has the fields that are marked
    /// `#[contract(hidden)]`. No minimum probability applies, and no string is searched for debris.
    /// Never give this a model's reply.
    ///
    /// ```
    /// use contract_core::LlmContract;
    ///
    /// #[derive(serde::Serialize, serde::Deserialize, LlmContract)]
    /// struct Refund {
    ///     cents: u32,
    ///     #[contract(hidden)]
    ///     approved_by: Option<String>,
    /// }
    ///
    /// let row = r#"{"cents": 1999, "approved_by": "ada"}"#;
    /// assert!(Refund::check(row).is_err());
    /// assert_eq!(Refund::checker().check_stored(row)?.approved_by.as_deref(), Some("ada"));
    /// # Ok::<(), contract_core::Rejection>(())
    /// ```
    ///
    /// # Errors
    /// The rejection names the first layer that fails, and lists all that it found.
    pub fn check_stored(&self, json: &str) -> Result<Accepted<T>, Rejection> {
        let mut check = self.run();
        check.options.extractor.mode = Extract::Off;
        check.options.extractor.repair = false;
        check.options.sent_as = Some(Dialect::Plain);
        check.options.origin = Origin::Program;
        if raw_json::is::<T>() {
            return check.text(json);
        }
        let contract = registry::compiled::<Stored<T>>();
        let stored = Check { contract, ..check }.text::<Stored<T>>(json)?;
        Ok(stored.map(|stored| stored.0))
    }
}
