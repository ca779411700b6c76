//! Approval, and conversations that are parked and resumed.

use contract_core::{
    Api, Call, CallId, Completion, Conversation, ConversationError, LlmContract, LlmTools, Prompt,
    Stop, Turn,
};
use serde_json::{Value, json};

use crate::conversations::{DONE, Done, calls};

#[derive(Debug, PartialEq, LlmTools)]
#[contract(context = u8)]
enum Bank {
    /// Reads the balance.
    Look,
    /// Pays.
    #[tool(approval)]
    Pay {
        #[invariant(range = ..=*ctx)]
        euros: u8,
    },
}

type Talk = Conversation<Bank, Done, &'static u8>;

/// A conversation in which one call was rejected, `look` has run, and a payment of 40 waits.
fn waiting() -> Talk {
    let prompt = Prompt::from("Pay Ada.")
        .system("Be careful.")
        .temperature(0.3);
    let mut talk = Conversation::new(
        Bank::toolbox().context(&50),
        Done::checker(),
        Api::Chat,
        "m",
        prompt,
    )
    .unwrap();
    assert!(matches!(talk.receive(&calls(&[("lok", "{}")])), Turn::Ask));
    let Turn::Run(id, Call::Typed(look)) =
        talk.receive(&calls(&[("look", ""), ("pay", r#"{"euros": 40}"#)]))
    else {
        panic!("`look` needs no approval");
    };
    assert_eq!(*look, Bank::Look);
    talk.finish(id, Ok::<_, String>(50)).unwrap();
    assert!(matches!(talk.advance(), Turn::Waiting));
    talk.max_turns(7)
}

fn resume(parked: &str, balance: &'static u8) -> Result<Talk, ConversationError> {
    Conversation::resume(Bank::toolbox().context(balance), Done::checker(), parked)
}

/// Approves the payment, and runs the conversation to its end.
fn pay_and_end(mut talk: Talk) -> Value {
    assert!(matches!(talk.advance(), Turn::Waiting));
    talk.approve(talk.awaiting_approval()[0].0).unwrap();
    let Turn::Run(id, Call::Typed(pay)) = talk.advance() else {
        panic!("the payment is approved");
    };
    assert_eq!(*pay, Bank::Pay { euros: 40 });
    talk.finish(id, Ok::<_, String>("paid")).unwrap();
    let mut talk = resume(&talk.park(), &50).unwrap();
    assert!(matches!(talk.advance(), Turn::Ask));
    let request = talk.request();
    let Turn::Answer(outcome) = talk.receive(&Completion::from_text(DONE)) else {
        panic!("the answer is good");
    };
    json!([request, outcome.attempts()])
}

#[test]
fn a_resumed_conversation_goes_on_as_if_it_had_never_stopped() {
    let parked = waiting().park();
    let resaved = format!("\u{feff}{:#}\r\n", parked.parse::<Value>().unwrap());
    assert_eq!(resume(&resaved, &50).unwrap().park(), parked);
    assert_eq!(
        pay_and_end(resume(&parked, &50).unwrap()),
        pay_and_end(waiting())
    );
}

#[test]
fn format_one_still_opens() {
    let stored = include_str!("../../cases/parked-1.json");
    let opened = resume(stored, &50).unwrap();
    let handed_out: CallId = serde_json::from_str(r#"{"turn": 2, "call": 0}"#).unwrap();
    assert_eq!(opened.awaiting_approval()[0].0, handed_out);
    assert_eq!(handed_out.to_string(), "2.0");
    for talk in [resume(&opened.park(), &50).unwrap(), opened] {
        let [rejected, passed] = talk.attempts() else {
            panic!("two replies were stored");
        };
        let rejection = rejected.rejection().unwrap();
        assert_eq!(rejection.violations()[0].code(), "unknown_tool");
        assert_eq!((rejection.raw(), rejection.schema_hash()), ("{}", ""));
        assert!(json!(rejected)["raw"].is_null());
        assert!(passed.rejection().is_none());
        assert_eq!(passed.request_id(), Some("req_1"));
    }
    assert_eq!(
        pay_and_end(resume(stored, &50).unwrap())[0]["messages"][5]["content"],
        "paid"
    );
}

#[test]
fn a_denial_goes_to_the_model_with_its_reason() {
    let mut talk = waiting();
    let id = talk.awaiting_approval()[0].0;
    assert!(talk.finish(id, Ok::<_, String>("paid")).is_err());
    talk.deny(id, "Ada has been paid").unwrap();
    assert!(talk.approve(id).is_err());
    assert!(matches!(talk.advance(), Turn::Ask));
    assert!(
        talk.history()[5]["content"]
            .as_str()
            .unwrap()
            .ends_with("did not run: Ada has been paid")
    );
}

#[test]
fn a_waiting_call_is_checked_again_even_if_it_was_approved() {
    let mut talk = waiting();
    let id = talk.awaiting_approval()[0].0;
    talk.approve(id).unwrap();
    let parked = talk.park();
    assert!(matches!(resume(&parked, &50).unwrap().advance(), Turn::Run(same, _) if same == id));
    let mut poorer = resume(&parked, &30).unwrap();
    assert!(matches!(poorer.advance(), Turn::Failed(failure) if failure.stop() == Stop::Domain));
    assert!(matches!(
        resume(&poorer.park(), &50).unwrap().advance(),
        Turn::Failed(_)
    ));
}

#[test]
fn damage_and_a_later_format_are_clear_errors() {
    let parked = waiting().park();
    let changed = parked.replace("40", "49");
    for text in ["", "{}", "[1]", &parked[..parked.len() - 9], &changed] {
        assert!(
            matches!(resume(text, &50), Err(ConversationError::Damaged)),
            "{text}"
        );
    }
    let later = resume(&parked.replace(r#""version":2"#, r#""version":3"#), &50).unwrap_err();
    assert!(later.to_string().contains("format 3"), "{later}");
}

#[test]
fn a_call_that_may_have_run_is_not_reported_as_one_that_did_not() {
    let mut talk = waiting();
    talk.approve(talk.awaiting_approval()[0].0).unwrap();
    assert!(matches!(talk.advance(), Turn::Run(..)));
    // The payment went through after this, so the balance no longer covers it.
    let Turn::Failed(failure) = resume(&talk.park(), &10).unwrap().advance() else {
        panic!("the model must not be asked again");
    };
    assert!(
        json!(failure.history())
            .to_string()
            .contains("not known whether it ran")
    );
}

#[test]
fn a_conversation_that_had_its_answer_gives_it_again_if_it_still_passes() {
    #[derive(Debug, serde::Deserialize, LlmContract)]
    #[contract(context = u8)]
    struct Fee {
        #[invariant(range = ..=*ctx)]
        euros: u8,
    }
    let (tools, fee) = (|| Bank::toolbox().context(&50), r#"{"euros": 40}"#);
    for (api, reply) in [
        (Api::Chat, Completion::from_text(fee)),
        (Api::Ollama, calls(&[("Fee", fee)])),
    ] {
        let checker = |limit: &'static u8| Fee::checker().context(limit);
        let mut talk = Conversation::new(tools(), checker(&50), api, "m", "The fee?").unwrap();
        assert!(matches!(talk.receive(&reply), Turn::Answer(_)));
        let resume = |limit| Conversation::resume(tools(), checker(limit), &talk.park()).unwrap();

        let mut again = resume(&50);
        assert!(matches!(again.advance(), Turn::Answer(fee) if fee.value().euros == 40));
        assert_eq!(again.park(), talk.park());
        assert!(matches!(resume(&30).advance(), Turn::Failed(end) if end.stop() == Stop::Domain));
    }
}
