//! A support chat behind axum. Each request resumes its chat from disk, and is answered with
//! server-sent events, so a refund can wait for its approval across a restart.
//!
//! ```sh
//! ANTHROPIC_API_KEY=.. cargo run --example chat
//! curl -N localhost:3000/chats/1 --json '{"say": "My mug came broken."}'
//! curl -N localhost:3000/chats/1 --json '{"approve": <the id of a call_waiting event>}'
//! ```
//!
//! It has no sign-in. A real server must check who owns a chat, and who may approve a call.

mod support;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::{fs, path::PathBuf};

use axum::extract::{Json, Path, State};
use axum::response::{IntoResponse, Sse, sse};
use axum::{Router, routing::post};
use contract_client::{Client, Provider};
use contract_core::{Checkpoint, Conversation, LlmContract};
use futures_util::StreamExt;
use support::{App, Input, Reply, Stopped, prompt, run, tools};

/// Each file is named for the revision that it replaces, so of two workers only one can write it.
async fn save(folder: PathBuf, point: Checkpoint) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(folder.join(".."))?;
    draft.write_all(point.text.as_bytes())?;
    let name = folder.join(format!("{:020}", point.replaces));
    draft.persist_noclobber(name)?.sync_all()
}

async fn turn(app: State<App>, id: Path<u64>, input: Json<Input>) -> Reply<impl IntoResponse> {
    let (folder, answer) = (app.chats.join(id.to_string()), String::checker());
    fs::create_dir_all(&folder)?;
    let files: Vec<_> = fs::read_dir(&folder)?.collect::<Result<_, _>>()?;
    let mut talk = match files.iter().map(fs::DirEntry::path).max() {
        Some(newest) => Conversation::resume(tools()?, answer, &fs::read_to_string(newest)?)?,
        None => app.client.conversation(tools()?, answer, prompt())?,
    };
    match input.0 {
        Input::Say(text) => talk.say(text)?,
        Input::Approve(id) => talk.approve(id)?,
        Input::Deny(id) => talk.deny(id, "a person said no")?,
        Input::GoOn => {}
    }
    let talk = talk.store_with(move |point| save(folder.clone(), point));
    let events = app.client.converse_events_owned(talk, run);
    Ok(Sse::new(events.map(|event| match event {
        Ok(event) => sse::Event::default().json_data(event),
        Err(error) => sse::Event::default().json_data(Stopped::from(error)),
    })))
}

fn router(client: Client, chats: PathBuf) -> Router {
    let routes = Router::new().route("/chats/{id}", post(turn));
    routes.with_state(App { client, chats })
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::new(Provider::Anthropic, "claude-sonnet-4-5")?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    Ok(axum::serve(listener, router(client, "chats".into())).await?)
}
