//! Every form of `#[invariant]`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use contract_core::{Dialect, LlmContract, Violation};
use contract_tests::brief;
use serde::Deserialize;

const MOST: u32 = 10;

#[derive(Debug, Deserialize, LlmContract)]
#[serde(rename_all = "camelCase")]
#[invariant(self.net_cents.checked_add(self.tax_cents).map(|sum| sum == self.total), at = net_cents, code = "sum")]
#[invariant(with = no_blank_lines)]
struct Invoice {
    net_cents: u8,
    tax_cents: u8,
    total: u8,
    #[invariant(range = ..MOST)]
    #[invariant(value % 2 == 0, message = "must be even")]
    boxes: Option<u32>,
    #[serde(default)]
    lines: Vec<String>,
    #[invariant(range = "2026-01-01"..="2026-12-31")]
    due: Option<chrono::NaiveDate>,
    #[invariant(each(each(range = -1..=1), length = 2))]
    grid: Option<Vec<Vec<Option<f32>>>>,
    #[invariant(pattern = r"^\d+$", with = |code: &String| if code == "0" { Err("is reserved") } else { Ok(()) })]
    code: Option<String>,
}

fn no_blank_lines(invoice: &Invoice) -> Vec<Violation> {
    let blank = invoice
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.is_empty());
    blank
        .map(|(index, _)| {
            Violation::new("is blank")
                .at("lines")
                .at_index(index)
                .with_code("blank")
        })
        .collect()
}

fn invoice(more: &str) -> String {
    brief(Invoice::check(&format!(
        r#"{{"netCents": 1, "taxCents": 2, "total": 3 {more}}}"#
    )))
}

#[test]
fn each_form_reports_at_its_json_path() {
    assert_eq!(invoice(""), "accept");
    assert_eq!(
        invoice(r#", "boxes": 11"#),
        "domain: $.boxes range, $.boxes invariant"
    );
    assert_eq!(invoice(r#", "boxes": 10"#), "domain: $.boxes range");
    assert_eq!(
        invoice(r#", "lines": ["", "a", ""]"#),
        "domain: $.lines[0] blank, $.lines[2] blank"
    );
    assert_eq!(invoice(r#", "due": "2027-01-01""#), "domain: $.due range");
    assert_eq!(
        invoice(r#", "grid": [[0, null], [1.5]]"#),
        "domain: $.grid[1][0] range, $.grid[1] length"
    );
    assert_eq!(invoice(r#", "code": "0""#), "domain: $.code invariant");
    assert_eq!(invoice(r#", "code": "٣""#), "domain: $.code pattern");
}

#[test]
fn an_overflowing_sum_rejects() {
    assert_eq!(
        brief(Invoice::check(
            r#"{"netCents": 200, "taxCents": 100, "total": 44}"#
        )),
        "domain: $.netCents sum"
    );
}

#[test]
fn a_types_own_rules_wait_for_its_fields() {
    assert_eq!(
        invoice(r#", "boxes": 12, "lines": [""]"#),
        "domain: $.boxes range"
    );
}

#[test]
fn the_model_is_told_of_every_rule() {
    insta::assert_snapshot!(format!(
        "{:#}\n\n{}",
        Invoice::schema(Dialect::OpenAi).unwrap(),
        Invoice::prompt()
    ));
}

#[test]
fn a_value_from_code_is_validated() {
    let mut edited = Invoice::check(r#"{"netCents": 1, "taxCents": 2, "total": 3}"#)
        .unwrap()
        .into_inner();
    edited.grid = Some(vec![vec![Some(f32::NAN), None]]);
    assert_eq!(
        brief(Invoice::validate(edited)),
        "domain: $.grid[0][0] range"
    );
}

struct Catalogue {
    skus: HashSet<&'static str>,
    most: u8,
}

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = Catalogue)]
struct Item {
    #[invariant(ctx.skus.contains(value.as_str()), message = "is not in the catalogue")]
    sku: String,
    #[invariant(range = 1..=ctx.most, with = not_the_last)]
    count: u8,
    plain: Option<contract_tests::gallery::Line>,
}

fn not_the_last(count: &u8, catalogue: &Catalogue) -> bool {
    *count != catalogue.most
}

#[derive(Debug, Deserialize, LlmContract)]
struct Basket<T> {
    items: BTreeMap<String, T>,
    inner: Option<Box<Basket<T>>>,
}

#[test]
fn types_with_and_without_a_context_nest() {
    let catalogue = Arc::new(Catalogue {
        skus: ["A"].into(),
        most: 5,
    });
    let reply = r#"{"items": {}, "inner": {"items": {"x": {"sku": "B", "count": 6, "plain": {"name": "", "qty": 0}}}}}"#;
    assert_eq!(
        brief(Basket::<Item>::check_with(reply, &*catalogue)),
        "domain: $.inner.items.x.sku invariant, $.inner.items.x.count range, $.inner.items.x.plain.qty range"
    );
    let checker = Item::checker().context(catalogue);
    assert_eq!(
        brief(checker.check(r#"{"sku": "A", "count": 5}"#)),
        "domain: $.count invariant"
    );
    let item = checker
        .check(r#"{"sku": "A", "count": 4}"#)
        .unwrap()
        .into_inner();
    assert_eq!(brief(checker.validate(item)), "accept");
    assert_ne!(Basket::<Item>::schema_hash(), Basket::<u8>::schema_hash());
}

#[test]
fn a_context_too_deep_for_the_compiler_to_see_still_rejects() {
    #[derive(Debug, Deserialize, LlmContract)]
    struct In<T>(T);
    type Three<T> = In<In<In<T>>>;
    assert_eq!(
        brief(Three::<Three<Three<Item>>>::check(
            r#"{"sku": "A", "count": 1}"#
        )),
        "domain: $ context"
    );
}
