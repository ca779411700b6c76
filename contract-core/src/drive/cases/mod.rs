//! Case files: saved replies, one a line, each with the verdict that it should get.

mod slips;

use std::any::Any;
use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::io::Write;
use std::ops::Deref;

use serde_json::Value;

use crate::checker::Checker;
use crate::json::path::Path;
use crate::json::visible::excerpt;
use crate::json::{Doc, Item, Json, Kind, quote};
use crate::llm_contract::Checkable;
use crate::model::verdict::{Accepted, Layer, Rejection};
use crate::reply::{Completion, State};

/// One row of a case file, `{"id", "schema", "text" or "response", "finish", "expect", "value"}`, or one line of a
/// provider's batch output. Other keys are ignored; see [`warnings`](Self::warnings) for those that look misspelt.
#[derive(Clone)]
pub struct Case {
    id: Option<Json>,
    schema: Option<String>,
    completion: Completion,
    /// `Some(None)` to be accepted.
    expect: Option<Option<Layer>>,
    value: Option<Json>,
    repaired: Option<Json>,
    /// The members that hold the reply, as they were written.
    reply: String,
    warnings: Vec<String>,
}

/// A line that is no row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseError {
    message: String,
    concerns_file: bool,
}

impl CaseError {
    fn of_row(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            concerns_file: false,
        }
    }

    fn of_file(message: &str) -> Self {
        Self {
            message: message.to_owned(),
            concerns_file: true,
        }
    }

    /// Whether the line opens JSON that goes on over the next lines. If it is a file's first, the file is not one
    /// of rows, and its other lines would each give an error too.
    ///
    /// ```
    /// use contract_core::Case;
    ///
    /// assert!(Case::parse("[").unwrap_err().concerns_file());
    /// assert!(!Case::parse(r#"{"text": 1}"#).unwrap_err().concerns_file());
    /// ```
    pub fn concerns_file(&self) -> bool {
        self.concerns_file
    }
}

impl fmt::Display for CaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CaseError {}

impl Case {
    /// Reads one line.
    ///
    /// # Errors
    /// If it is not a JSON object with a reply in it.
    pub fn parse(line: &str) -> Result<Self, CaseError> {
        let line = crate::reply::text::trim(line);
        let doc = Doc::trusted(line).ok_or_else(|| slips::not_json(line))?;
        let row = doc.root();
        let (completion, reply) = read_reply(row)?;
        let expect = given(row, "expect").map(read_expect).transpose()?;
        // In a verdict, `"value": null` stands beside a rejection.
        let value =
            Some(row.get("value")).filter(|value| value.exists() && expect.flatten().is_none());
        let mut case = Self {
            id: given(row, "custom_id").or(given(row, "id")).map(Json::of),
            schema: given(row, "schema").map(|schema| schema.raw().to_owned()),
            completion,
            expect,
            value: value.map(Json::of),
            repaired: given(row, "repaired").map(Json::of),
            reply,
            warnings: Vec::new(),
        };
        if let Some(finish) = given(row, "finish") {
            if finish.kind() != Kind::String {
                return Err(CaseError::of_row("`finish` must be a string"));
            }
            case.finish_with(finish);
        }
        for (key, meant, value) in slips::misspelt_keys(row) {
            case.warn_of_key(&key, meant, value);
        }
        Ok(case)
    }

    fn finish_with(&mut self, reason: Item<'_>) {
        let completion = std::mem::replace(&mut self.completion, Completion::from_text(""));
        self.completion = completion.with_finish_reason(&reason.text());
        self.reply.extend([",\"finish\":", reason.raw()]);
    }

    fn warn_of_key(&mut self, key: &str, meant: &str, value: Item<'_>) {
        // A reply that was cut or declined is no answer, whatever the key that says so is called.
        if meant == "finish" && is_cut_or_refusal(value) {
            self.finish_with(value);
            self.warnings
                .push(format!("the key {key} is taken for `finish`; rename it"));
        } else {
            self.warnings
                .push(format!("the key {key} is ignored; did you mean `{meant}`?"));
        }
    }

    /// A message for each key that looks meant for one that the row lacks. Notes such as `why` get none.
    ///
    /// ```
    /// use contract_core::Case;
    ///
    /// let case = Case::parse(r#"{"text": "1", "expected": "accept", "why": "a note"}"#)?;
    /// assert_eq!(case.warnings(), [r#"the key "expected" is ignored; did you mean `expect`?"#]);
    /// # Ok::<(), contract_core::CaseError>(())
    /// ```
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The row's `id`, or a batch line's `custom_id`.
    pub fn id(&self) -> Option<&Json> {
        self.id.as_ref()
    }

    /// The row's own schema, as JSON text.
    pub fn schema(&self) -> Option<&str> {
        self.schema.as_deref()
    }

    /// The reply.
    pub fn completion(&self) -> &Completion {
        &self.completion
    }

    /// The case as a row with its raw reply, `layer` as its `reject_layer`, and `schema` if it has none of its own.
    pub fn to_row(&self, schema: Option<&Value>, layer: Layer) -> String {
        let mut row = String::from('{');
        self.id
            .iter()
            .for_each(|id| row.extend(["\"id\":", id.as_str(), ","]));
        self.schema
            .clone()
            .or(schema.map(Value::to_string))
            .iter()
            .for_each(|schema| row.extend(["\"schema\":", schema, ","]));
        row.extend([&self.reply, ",\"reject_layer\":"]);
        quote(layer.as_str(), &mut row);
        row + "}"
    }

    /// Whether the row says what its verdict should be.
    pub fn has_expectation(&self) -> bool {
        self.expect.is_some() || self.value.is_some()
    }

    /// How a verdict differs from the row's `expect` and `value`; `None` if it agrees. It quotes no value.
    ///
    /// With repair on, a row that has `repaired` is to be accepted with that value.
    pub fn mismatch(
        &self,
        verdict: &Result<Accepted<Json>, Rejection>,
        repair: bool,
    ) -> Option<String> {
        self.compare(
            verdict.as_deref(),
            repair,
            |value| Some(value.clone()),
            false,
        )
    }

    /// `own` writes the expected value as the verdict's is written. To a Rust type, a `null` member is as a missing one.
    fn compare(
        &self,
        verdict: Result<&Json, &Rejection>,
        repair: bool,
        own: impl Fn(&Json) -> Option<Json>,
        skip_nulls: bool,
    ) -> Option<String> {
        let (expect, value) = match self.repaired.as_ref().filter(|_| repair) {
            Some(repaired) => (None, Some(repaired)),
            None => (
                self.expect.or(self.value.as_ref().map(|_| None))?,
                self.value.as_ref(),
            ),
        };
        let expected = expect.map_or("accept", Layer::as_str);
        match verdict {
            Err(rejection) => (expect != Some(rejection.layer()))
                .then(|| format!("expected {expected}, got {rejection}")),
            Ok(_) if expect.is_some() => Some(format!("expected {expected}, got accept")),
            Ok(got) => {
                let Some(value) = own(value?) else {
                    return Some("the row's `value` does not fit the contract".to_owned());
                };
                let path = got.with(|got| {
                    value.with(|value| difference(got, value, &Path::Root, skip_nulls))
                })?;
                Some(format!("the value differs at {path}"))
            }
        }
    }
}

/// The member `key` of a row, unless it is missing or `null`.
fn given<'a>(row: Item<'a>, key: &str) -> Option<Item<'a>> {
    Some(row.get(key)).filter(|item| !item.is_null())
}

/// A row's reply, and the member that holds it, as it was written.
fn read_reply(row: Item<'_>) -> Result<(Completion, String), CaseError> {
    let envelope = |response: Item<'_>| {
        let body = response.str().unwrap_or(Cow::Borrowed(response.raw()));
        Ok((
            Completion::read(&*body),
            format!("\"response\":{}", response.raw()),
        ))
    };
    if row.kind() == Kind::Array {
        return Err(CaseError::of_row(slips::ARRAY));
    }
    match (given(row, "text"), given(row, "response")) {
        (Some(_), Some(_)) => Err(CaseError::of_row(
            "has both `text` and `response`; keep one",
        )),
        (Some(text), None) => match text.str() {
            Some(reply) => Ok((
                Completion::from_text(reply),
                format!("\"text\":{}", text.raw()),
            )),
            None => Err(CaseError::of_row("`text` must be a string")),
        },
        (None, _) if given(row, "custom_id").is_some() => envelope(row),
        (None, Some(response)) => envelope(response),
        (None, None) => Err(CaseError::of_row(
            "expected an object with `text` or `response`, or a line of a provider's batch output",
        )),
    }
}

/// The layer that is to reject a row; `None` if it is to be accepted.
fn read_expect(expect: Item<'_>) -> Result<Option<Layer>, CaseError> {
    let name = expect.text().trim().to_lowercase();
    if name == "accept" {
        return Ok(None);
    }
    if let Some(&layer) = Layer::ALL.iter().find(|layer| layer.as_str() == name) {
        return Ok(Some(layer));
    }
    let layers: Vec<_> = Layer::ALL.iter().map(|layer| layer.as_str()).collect();
    Err(CaseError::of_row(format!(
        "`expect` must be accept, {}",
        layers.join(", ")
    )))
}

fn is_cut_or_refusal(finish_reason: Item<'_>) -> bool {
    let Some(reason) = finish_reason.str() else {
        return false;
    };
    let state = Completion::from_text("{}")
        .with_finish_reason(&reason)
        .state();
    matches!(state, State::Truncation | State::Refusal)
}

/// The first place where two values differ.
fn difference(a: Item<'_>, b: Item<'_>, path: &Path<'_>, skip_nulls: bool) -> Option<String> {
    if a.exists() == b.exists() && a.fingerprint() == b.fingerprint()
        || (skip_nulls && a.is_null() && b.is_null())
    {
        return None;
    }
    match (a.kind(), b.kind()) {
        (Kind::Object, Kind::Object) => {
            let [a, b] =
                [a, b].map(|side| side.members().collect::<std::collections::BTreeMap<_, _>>());
            let side = |members: &std::collections::BTreeMap<_, _>, key| {
                members.get(key).copied().unwrap_or(Item::ABSENT)
            };
            a.keys().chain(b.keys()).find_map(|key| {
                difference(side(&a, key), side(&b, key), &path.key(key), skip_nulls)
            })
        }
        (Kind::Array, Kind::Array) if a.items().count() == b.items().count() => a
            .items()
            .zip(b.items())
            .enumerate()
            .find_map(|(at, (a, b))| difference(a, b, &path.index(at), skip_nulls)),
        _ => Some(path.to_string()),
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Case")
            .field("id", &self.id)
            .field("completion", &self.completion)
            .finish_non_exhaustive()
    }
}

impl<T: Checkable<C>, C: Any, P: Deref<Target = C>> Checker<T, P> {
    /// Runs a case file against this contract, invariants included. A row's own `schema` is not used, and a row with
    /// no `expect` is to be accepted. Each of the rows' [warnings](Case::warnings) goes to standard error once.
    ///
    /// ```
    /// use contract_core::LlmContract;
    ///
    /// // In a test: Order::checker().assert_cases(include_str!("orders.jsonl"));
    /// u8::checker().assert_cases(r#"{"id": "too big", "text": "300", "expect": "schema"}"#);
    /// ```
    ///
    /// # Panics
    /// As a test's assertion does: if a row gets another verdict or value, if a line is broken, or if there are no rows.
    #[track_caller]
    pub fn assert_cases(&self, cases: &str) {
        let mut rows = 0;
        let mut wrong = Vec::new();
        let mut warned = HashSet::new();
        for (number, line) in (1..).zip(cases.lines()) {
            if crate::reply::text::trim(line).is_empty() {
                continue;
            }
            rows += 1;
            let case = match Case::parse(line) {
                Ok(case) => case,
                Err(error) => {
                    assert!(rows > 1 || !error.concerns_file, "line {number}: {error}");
                    wrong.push(format!("line {number}: {error}"));
                    continue;
                }
            };
            for warning in &case.warnings {
                if warned.insert(warning.clone()) {
                    // The test harness would hide an `eprintln!` in a test that passes.
                    let _ = writeln!(std::io::stderr(), "warning: line {number}: {warning}");
                }
            }
            wrong.extend(
                self.case_mismatch(case)
                    .map(|found| format!("line {number}: {found}")),
            );
        }
        assert!(rows > 0, "the case file has no rows");
        assert!(
            wrong.is_empty(),
            "{} of {rows} cases differ:\n{}",
            wrong.len(),
            wrong.join("\n")
        );
    }

    fn case_mismatch(&self, mut case: Case) -> Option<String> {
        let check = self.run();
        case.expect.get_or_insert(None);
        let verdict = check
            .completion::<T>(&case.completion)
            .and_then(|_| check.completion::<Json>(&case.completion));
        let own = |value: &Json| {
            check
                .text::<Json>(value.as_str())
                .ok()
                .map(Accepted::into_inner)
        };
        let repair = self.options.extractor.repair;
        let mut found = case.compare(
            verdict.as_deref(),
            repair,
            own,
            self.contract.compiled().shape().is_derived(),
        )?;
        if let Some(id) = &case.id {
            found = format!("{}: {found}", excerpt(id.as_str(), 80));
        }
        for warning in &case.warnings {
            found += &format!(" ({warning})");
        }
        Some(found)
    }
}
