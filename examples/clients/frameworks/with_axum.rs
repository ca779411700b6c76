use axum::Json;
use contract_core::Checked;

use crate::{GOOD, Refund, TOO_MUCH};

async fn handler(Json(refund): Json<Checked<Refund>>) -> String {
    format!("paid {}", refund.cents)
}

#[tokio::test]
async fn a_body_that_breaks_a_rule_is_unprocessable() {
    assert_eq!(
        handler(Json::from_bytes(GOOD.as_bytes()).unwrap()).await,
        "paid 1999"
    );

    let refused = Json::<Checked<Refund>>::from_bytes(TOO_MUCH.as_bytes()).unwrap_err();
    assert_eq!(refused.status(), 422);
    assert!(refused.body_text().contains("$.cents"));
}
