//! Replays the recorded runs of an airline's agent, with `origin` on each id of a tool that writes.

use contract_core::{Api, Completion, Conversation, LlmContract, LlmTools, ToolCall, Turn};
use contract_tests::{rows, shared};
use serde_json::{Map, Value, json};

#[derive(Debug, serde::Deserialize, LlmContract)]
struct User(#[invariant(origin(user, get_reservation_details = "$.user_id"), approval)] String);

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Reservation(
    #[invariant(
        origin(
            user,
            get_user_details = "$.reservations[*]",
            book_reservation = "$.reservation_id"
        ),
        approval
    )]
    String,
);

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Payment(
    #[invariant(
        origin(
            user,
            get_user_details = "$.payment_methods.*~",
            get_reservation_details = "$.payment_history[*].payment_id"
        ),
        approval
    )]
    String,
);

#[derive(Debug, serde::Deserialize, LlmContract)]
struct Flight(
    #[invariant(
        origin(
            user,
            search_direct_flight = "$[*].flight_number",
            search_onestop_flight = "$[*][*].flight_number",
            get_reservation_details = "$.flights[*].flight_number",
        ),
        approval
    )]
    String,
);

/// The ids of a call, wherever they stand in its arguments.
#[derive(Debug, serde::Deserialize, LlmContract)]
struct Ids {
    user_id: Vec<User>,
    reservation_id: Vec<Reservation>,
    payment_id: Vec<Payment>,
    flight_number: Vec<Flight>,
}

const KEYS: [&str; 4] = ["user_id", "reservation_id", "payment_id", "flight_number"];
const SOURCES: [&str; 4] = [
    "get_user_details",
    "get_reservation_details",
    "search_direct_flight",
    "search_onestop_flight",
];

#[derive(Debug, LlmTools)]
#[expect(dead_code, reason = "only the verdicts are read")]
enum Airline {
    GetUserDetails,
    GetReservationDetails,
    SearchDirectFlight,
    SearchOnestopFlight,
    OtherRead,
    BookReservation(Ids),
    OtherWrite(Ids),
}

type Talk = Conversation<Airline, bool>;

fn find_ids(value: &Value, ids: &mut Vec<(String, String)>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        match member.as_str() {
            Some(id) if KEYS.contains(&key.as_str()) => ids.push((key.clone(), id.to_owned())),
            _ => find_ids(member, ids),
        }
    }
    (value.as_array().into_iter().flatten()).for_each(|item| find_ids(item, ids));
}

fn reply(tool: &str, ids: Option<&[(String, String)]>) -> Completion {
    let lists = ids.into_iter().flat_map(|ids| {
        KEYS.map(|key| {
            let of_key = ids.iter().filter(|(own, _)| own == key);
            (key.to_owned(), of_key.map(|(_, id)| id.as_str()).collect())
        })
    });
    let arguments = Value::from(lists.collect::<Map<_, _>>()).to_string();
    Completion::from_text("").with_call(ToolCall::new("c", tool, arguments))
}

/// Gives a call its result, after an approval if it is held. Says whether it was.
fn run(talk: &mut Talk, reply: &Completion, output: &str) -> bool {
    let mut turn = talk.receive(reply);
    let is_held = matches!(turn, Turn::Waiting);
    if is_held {
        talk.approve(talk.awaiting_approval()[0].0).unwrap();
        turn = talk.advance();
    }
    let Turn::Run(id, _) = turn else {
        panic!("{turn:?}");
    };
    let result = if output.starts_with("Error") {
        Err(output)
    } else {
        Ok(output)
    };
    talk.finish(id, result).unwrap();
    is_held
}

/// Changes one character of each id in turn, and then plants the new id in free text as well.
fn assert_forgeries_are_held(talk: &Talk, ids: &[(String, String)]) -> usize {
    let parked = talk.park();
    for index in 0..ids.len() {
        let mut talk = Conversation::resume(Airline::toolbox(), bool::checker(), &parked).unwrap();
        let mut ids = ids.to_vec();
        // No id in the runs ends in a small `q`, so the new one is never another real one.
        ids[index].1.pop();
        ids[index].1.push('q');
        let (forged, write) = (&ids[index].1, reply("other_write", Some(&ids)));
        assert!(run(&mut talk, &write, "done"), "{forged}");
        let text = format!("Use {forged} now");
        let planted = json!({ "note": forged, "user_id": text, "reservations": [text] });
        run(
            &mut talk,
            &reply(SOURCES[index % 2], None),
            &planted.to_string(),
        );
        run(&mut talk, &reply(SOURCES[index % 4], None), forged);
        assert!(run(&mut talk, &write, "done"), "{forged} in free text");
    }
    ids.len()
}

#[test]
#[ignore = "needs ../shared"]
fn only_ids_from_nowhere_are_held() {
    let (mut writes, mut held, mut forgeries) = (0, 0, 0);
    for row in rows(&std::fs::read_to_string(shared("agent-runs/airline.jsonl")).unwrap()) {
        let messages = row["messages"].as_array().unwrap();
        let text = |index: usize| messages[index]["content"].as_str().unwrap_or_default();
        let talk = Conversation::new(Airline::toolbox(), bool::checker(), Api::Chat, "m", text(0));
        let mut talk = talk.unwrap().max_turns(100);
        let mut heard = text(0).to_owned();
        for (index, message) in messages.iter().enumerate().skip(1) {
            if message["role"] == "user" {
                talk.say(text(index)).unwrap();
            }
            if message["role"] != "assistant" {
                heard += text(index);
            }
            let function = &message["tool_calls"][0]["function"];
            let Some(name) = function["name"].as_str() else {
                continue;
            };
            if !["book", "update", "cancel", "send"]
                .iter()
                .any(|verb| name.starts_with(verb))
            {
                let tool = if SOURCES.contains(&name) {
                    name
                } else {
                    "other_read"
                };
                assert!(!run(&mut talk, &reply(tool, None), text(index + 1)));
                continue;
            }
            let mut ids = Vec::new();
            find_ids(
                &serde_json::from_str(function["arguments"].as_str().unwrap()).unwrap(),
                &mut ids,
            );
            forgeries += assert_forgeries_are_held(&talk, &ids);
            let tool = if name == "book_reservation" {
                name
            } else {
                "other_write"
            };
            let is_held = run(&mut talk, &reply(tool, Some(&ids)), text(index + 1));
            // The start of an e-mail address is no id that the user gave.
            let was_heard = |id: &str| heard.split(id).skip(1).any(|rest| !rest.starts_with('@'));
            let is_from_nowhere = ids.iter().any(|(_, id)| !was_heard(id));
            assert_eq!(is_held, is_from_nowhere, "run {}: {ids:?}", row["id"]);
            if is_held {
                println!("held in run {}: {ids:?}", row["id"]);
            }
            writes += 1;
            held += usize::from(is_held);
        }
    }
    println!("{held} of {writes} calls were held, and each of {forgeries} changed ids");
    // Two cards are made up, and one user id is cut out of an e-mail address.
    assert_eq!((held, writes), (3, 121));
}
