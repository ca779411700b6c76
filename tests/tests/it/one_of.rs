//! `one_of`: one list is the schema's enum, the check and the feedback.

use std::collections::{BTreeMap, HashMap, HashSet};

use contract_core::{Api, Contract, Dialect, LlmContract, LlmTools, Mode, Prompt, Session};
use contract_tests::brief;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = Vec<String>)]
struct Ticket {
    #[invariant(one_of = ctx, retry)]
    topic: String,
}

fn topics(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("topic_{index}")).collect()
}

fn topic_in(dialect: Dialect, list: &Vec<String>) -> Value {
    Ticket::checker().context(list).schema(dialect).unwrap()["properties"]["topic"].take()
}

#[test]
fn each_context_gets_its_own_list_and_the_same_hash() {
    let [few, more] = [topics(2), topics(3)];
    for &dialect in Dialect::ALL {
        assert_eq!(topic_in(dialect, &few)["enum"], json!(few));
        assert_eq!(topic_in(dialect, &more)["enum"], json!(more));
        assert!(
            !Ticket::schema(dialect)
                .unwrap()
                .to_string()
                .contains("topic_0")
        );
    }
    assert_eq!(
        Ticket::checker().context(&more).schema_hash(),
        Ticket::schema_hash()
    );

    let reply = r#"{"topic": "topic_2"}"#;
    assert_eq!(Ticket::check_with(reply, &more).unwrap().topic, "topic_2");
    assert_eq!(
        brief(Ticket::check_with(reply, &few)),
        "domain: $.topic one_of"
    );
}

#[test]
fn a_session_sends_the_list_in_every_mode() {
    let list = topics(2);
    for mode in [Mode::Structured, Mode::Tool, Mode::Prompt] {
        let prompt = Prompt::from("Help").mode(mode);
        let session = Session::new(Ticket::checker().context(&list), Api::Chat, "m", prompt);
        assert!(
            session.unwrap().request().to_string().contains("topic_1"),
            "{mode:?}"
        );
    }
}

#[test]
fn a_list_that_the_dialect_cannot_take_leaves_the_schema_and_is_still_checked() {
    assert!(topic_in(Dialect::OpenAi, &topics(1000))["enum"].is_array());
    for list in [topics(1001), vec!["6\" nail".to_owned()], Vec::new()] {
        let topic = topic_in(Dialect::OpenAi, &list);
        assert_eq!(
            (&topic["type"], topic.get("enum")),
            (&json!("string"), None)
        );
        assert_eq!(
            brief(Ticket::check_with(r#"{"topic": "x"}"#, &list)),
            "domain: $.topic one_of"
        );
    }
}

struct Shop {
    teams: BTreeMap<&'static str, &'static str>,
    seats: HashSet<u32>,
    many: HashMap<String, String>,
}

impl Shop {
    fn sizes(&self) -> Vec<&str> {
        vec!["S", "M", "S"]
    }
}

#[derive(Debug, PartialEq, Deserialize, LlmContract)]
#[contract(context = Shop)]
struct Choices {
    /// Who takes it.
    #[invariant(one_of = ctx.teams)]
    team: Option<String>,
    #[invariant(each(one_of = ctx.seats))]
    seats: Vec<u16>,
    #[invariant(one_of = ctx.sizes())]
    size: String,
    #[invariant(one_of = ctx.many)]
    sku: String,
    #[invariant(one_of = ["EUR", "USD"])]
    currency: String,
}

#[test]
fn lists_sets_and_maps_of_strings_or_integers_are_taken() {
    let shop = Shop {
        teams: BTreeMap::from([("fraud", "Stolen cards")]),
        seats: HashSet::from([30, 4, 100]),
        many: topics(2000)
            .into_iter()
            .map(|sku| (sku, String::new()))
            .collect(),
    };
    let checker = Choices::checker().context(&shop);
    let fields = &checker.schema(Dialect::OpenAi).unwrap()["properties"];
    assert_eq!(
        fields["team"]["anyOf"][0]["description"],
        r#""fraud": Stolen cards"#
    );
    assert_eq!(
        fields["seats"]["items"],
        json!({ "type": "integer", "enum": [4, 30, 100] })
    );
    assert_eq!(fields["size"]["enum"], json!(["S", "M"]));
    assert_eq!(fields["sku"].get("enum"), None);
    let without_context = Choices::schema(Dialect::OpenAi).unwrap();
    assert_eq!(
        without_context["properties"]["currency"]["enum"],
        json!(["EUR", "USD"])
    );

    let good =
        json!({ "team": null, "seats": [4], "size": "M", "sku": "topic_7", "currency": "EUR" });
    assert!(checker.check(&good.to_string()).is_ok());
    let bad =
        json!({ "team": "Fraud", "seats": [4, 5], "size": "L", "sku": "", "currency": "eur" });
    assert_eq!(
        brief(checker.check(&bad.to_string())),
        "domain: $.team one_of, $.seats[1] one_of, $.size one_of, $.sku one_of, $.currency one_of"
    );
}

#[test]
fn many_values_are_each_held_to_their_own_list() {
    #[derive(Debug, Deserialize, LlmContract)]
    #[contract(context = Vec<String>)]
    struct Halves(
        #[invariant(each(one_of = ctx[..10].to_vec()))] Vec<String>,
        #[invariant(each(one_of = ctx[10..].to_vec()))] Vec<String>,
    );
    let list = topics(20);
    let halves = Halves::check_with(&json!([list[..10], list[10..]]).to_string(), &list).unwrap();
    assert_eq!((halves.0.len(), halves.1.len()), (10, 10));
    let crossed = Halves::check_with(&json!([list[..11], list[9..]]).to_string(), &list);
    assert_eq!(brief(crossed), "domain: $[0][10] one_of, $[1][0] one_of");
}

#[test]
fn the_nearest_values_go_to_the_model_and_to_no_log() {
    let mut list = topics(500);
    list.push("lost_card".to_owned());
    let by_rule = Ticket::check_with(r#"{"topic": "Lost card"}"#, &list).unwrap_err();
    let contract = Contract::new(json!({ "enum": list })).unwrap();
    let by_enum = contract.check(r#""Lost card""#).unwrap_err();
    for rejection in [by_rule, by_enum] {
        assert!(
            rejection
                .feedback()
                .contains(r#"nearest allowed values are "lost_card""#)
        );
        let logged = format!("{rejection} {rejection:?} {}", json!(rejection));
        assert!(
            !logged.contains("card") && !logged.contains("topic_"),
            "{logged}"
        );
    }
}

#[test]
fn a_tool_is_offered_and_checked_with_the_list() {
    #[derive(Debug, PartialEq, LlmTools)]
    #[contract(context = Vec<String>)]
    enum Desk {
        /// Hands the ticket on.
        Route {
            #[invariant(one_of = ctx)]
            to: String,
        },
    }
    let list = topics(2);
    let toolbox = Desk::toolbox().context(&list);
    let fields = toolbox
        .request_fields_with::<Ticket>(Api::Anthropic)
        .unwrap();
    assert_eq!(
        fields["tools"][0]["input_schema"]["properties"]["to"]["enum"],
        json!(list)
    );
    assert!(fields["output_config"].to_string().contains("topic_1"));
    assert!(toolbox.check_call("route", r#"{"to": "topic_1"}"#).is_ok());
    assert_eq!(
        brief(toolbox.check_call("route", r#"{"to": "x"}"#)),
        "domain: $.to one_of"
    );
}
