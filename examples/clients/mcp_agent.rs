//! An agent whose tools are those of a real MCP server, which runs in a child process. A script
//! plays the model, so it needs no key.

use contract_client::{Client, Script};
use contract_core::{Api, Call, LlmContract, Toolbox};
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

async fn forward(call: Call<()>, server: &Peer<RoleClient>) -> Result<serde_json::Value, Error> {
    let Call::Dynamic { name, arguments } = call else {
        return Err("there are no typed tools".into());
    };
    let arguments = serde_json::from_str(arguments.as_str())?;
    let request = CallToolRequestParams::new(name).with_arguments(arguments);
    let result = server.call_tool(request).await?;
    let content = serde_json::to_value(result.content)?;
    if result.is_error == Some(true) {
        return Err(content.to_string().into());
    }
    Ok(content)
}
