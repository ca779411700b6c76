use std::sync::atomic::{AtomicU32, Ordering};

use contract_core::Checked;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolRequestParams;
use rmcp::{ServiceExt, tool, tool_router};

use crate::{GOOD, Refund, TOO_MUCH};

static PAID: AtomicU32 = AtomicU32::new(0);

struct Shop;

#[tool_router(server_handler)]
impl Shop {
    #[tool(description = "Pays money back.")]
    fn refund(&self, Parameters(refund): Parameters<Checked<Refund>>) -> String {
        PAID.fetch_add(refund.cents, Ordering::Relaxed);
        "paid".to_owned()
    }
}

#[tokio::test]
async fn the_tool_does_not_run_on_a_bad_argument_and_the_caller_is_told_the_path() {
    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async { Shop.serve(far).await.unwrap().waiting().await });
    let client = ().serve(near).await.unwrap();

    let tools = client.list_all_tools().await.unwrap();
    assert_eq!(
        tools[0].input_schema["properties"]["cents"]["maximum"],
        5000
    );

    let call = |arguments| {
        let arguments = serde_json::from_str(arguments).unwrap();
        client.call_tool(CallToolRequestParams::new("refund").with_arguments(arguments))
    };
    let refused = call(TOO_MUCH).await.unwrap();
    let told = serde_json::to_string(&refused.content).unwrap();
    assert!(
        refused.is_error == Some(true) && told.contains("$.cents") && !told.contains("199900"),
        "{told}"
    );

    assert_ne!(call(GOOD).await.unwrap().is_error, Some(true));
    assert_eq!(PAID.load(Ordering::Relaxed), 1999);
}
