//! An agent whose tools are those of a real MCP server, which runs in a child process. A script
//! plays the model, so it needs no key.

use contract_client::{Client, Script};
use contract_core::{Api, Call, ForModel, LlmContract, Toolbox};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::{TokioChildProcess, stdio};
use rmcp::{Peer, RoleClient, ServiceExt, schemars, tool, tool_router};

type Error = Box<dyn std::error::Error>;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Booking {
    #[schemars(range(min = 1, max = 8))]
    seats: u8,
}

struct Restaurant;

#[tool_router(server_handler)]
impl Restaurant {
    #[tool(name = "tables.book", description = "Books a table.")]
    fn book(&self, Parameters(booking): Parameters<Booking>) -> String {
        format!("booked {} seats", booking.seats)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    if std::env::args().any(|argument| argument == "--serve") {
        Restaurant.serve(stdio()).await?.waiting().await?;
        return Ok(());
    }
    let mut command = tokio::process::Command::new(std::env::current_exe()?);
    command.arg("--serve");
    let server = ().serve(TokioChildProcess::new(command)?).await?;
    let toolbox = Toolbox::default().with_mcp_tools(&server.list_all_tools().await?)?;

    // The server would book 80 seats, since rmcp does not enforce the range that it advertises.
    let script = Script::new()
        .call("tables_book", r#"{"seats": 80}"#)
        .call("tables_book", r#"{"seats": 8}"#)
        .reply("true");
    let client = Client::scripted(Api::Chat, &script);
    let mut talk = client.conversation(toolbox, bool::checker(), "Book a table for eight.")?;
    client
        .converse(&mut talk, async |call| forward(call, &server).await)
        .await?;

    let history = serde_json::to_string(talk.history())?;
    assert!(history.contains("booked 8 seats") && !history.contains("booked 80 seats"));
    println!("{history}");
    server.cancel().await?;
    Ok(())
}

async fn forward(call: Call<()>, server: &Peer<RoleClient>) -> Result<String, Error> {
    let Call::Dynamic { name, arguments } = call else {
        return Err("there are no typed tools".into());
    };
    let arguments = serde_json::from_str(arguments.as_str())?;
    let request = CallToolRequestParams::new(name).with_arguments(arguments);
    let result = server.call_tool(request).await?;
    let text = as_text(&serde_json::to_value(&result)?);
    if result.is_error == Some(true) {
        // The server wrote this for the model.
        return Err(ForModel::new(text).into());
    }
    Ok(text)
}

/// A result is sent as text, so an image or a sound is only named.
fn as_text(result: &serde_json::Value) -> String {
    if let Some(data) = result.get("structuredContent").filter(|it| !it.is_null()) {
        return data.to_string();
    }
    let blocks = result["content"].as_array().into_iter().flatten();
    let texts = blocks.map(|block| {
        let words = [&block["text"], &block["resource"]["text"], &block["uri"]];
        match words.into_iter().find_map(serde_json::Value::as_str) {
            Some(words) => words.to_owned(),
            None => format!("(content of the type {} is not shown)", block["type"]),
        }
    });
    texts.collect::<Vec<_>>().join("\n")
}
