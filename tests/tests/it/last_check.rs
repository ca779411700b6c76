//! A check that needs I/O, as the last step of the client's loop.

use std::error::Error as _;
use std::io;

use contract_client::{Client, ErrorKind, Script};
use contract_core::{Api, LlmContract, Prompt, Stop, Violation};

fn script(replies: &[&str]) -> Script {
    replies
        .iter()
        .fold(Script::new(), |script, reply| script.reply(*reply))
}

fn odd_seats_are_taken(seat: &u8) -> io::Result<Vec<Violation>> {
    let taken = Violation::new("is taken").hint("try an even one").retry();
    Ok(Vec::from_iter((seat % 2 == 1).then_some(taken)))
}

#[tokio::test]
async fn it_runs_last_and_its_hint_goes_only_to_the_model() {
    let script = script(&["300", "7", "8"]);
    let client = Client::scripted(Api::Chat, &script);
    // Spawning shows that the future is `Send`.
    let task = tokio::spawn(async move {
        let seen = std::sync::Mutex::new(Vec::new());
        let mut session = client.session(u8::checker(), "A seat?").unwrap();
        let check = async |seat: &u8| {
            tokio::task::yield_now().await;
            seen.lock().unwrap().push(*seat);
            odd_seats_are_taken(seat)
        };
        let outcome = client.run_with_check(&mut session, check).await.unwrap();
        (outcome, seen.into_inner().unwrap())
    });
    let (outcome, seen) = task.await.unwrap();
    assert_eq!((**outcome.value(), seen), (8, vec![7, 8]));
    assert!(script.requests()[2].to_string().contains("try an even one"));
    assert!(!format!("{outcome:?} {}", serde_json::json!(outcome.attempts())).contains("even"));
}

#[test]
fn it_shares_the_retries_and_holds_for_a_fallback_value() {
    for (fallback, expected) in [(2, Ok(2)), (3, Err(Stop::Retries))] {
        let script = script(&["1", "5", "8"]);
        let client = Client::scripted(Api::Chat, &script)
            .into_blocking()
            .unwrap();
        let session = client.session(u8::checker(), Prompt::from("A seat?").retries(1));
        let mut session = session.unwrap().fallback(move |_| Some(fallback));
        let result = client.stream_with_check(&mut session, |_| {}, odd_seats_are_taken);
        let result = result.map(|outcome| **outcome.value());
        assert_eq!(
            result.map_err(|error| error.failure().unwrap().stop()),
            expected
        );
        assert_eq!(script.requests().len(), 2);
    }
}

#[test]
fn its_error_ends_the_session_and_the_model_never_sees_it() {
    let script = script(&["8", "8"]);
    let client = Client::scripted(Api::Chat, &script)
        .into_blocking()
        .unwrap();
    let mut session = client
        .session(u8::checker(), "A seat?")
        .unwrap()
        .fallback(|_| Some(2));
    let down = |_: &u8| Err(io::Error::other("the database is down"));
    let error = client.run_with_check(&mut session, down).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Check);
    assert!(error.source().unwrap().is::<io::Error>());
    assert!(client.run(&mut session).is_err());
    assert_eq!(script.requests().len(), 1);
}
