//! Flows that build, and whose values JSON cannot carry whole.

pub mod greeting;

use preflow::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// It reads other names than it writes.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all(deserialize = "camelCase"))]
pub struct Account {
    /// Lost in silence, if it is read by the name that it is written with.
    pub user_name: Option<String>,
}

/// It has a field that serde skips, among others that it only renames.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    /// Skipped.
    #[serde(skip)]
    pub urgent: bool,
    /// Renamed.
    #[serde(rename = "is_settled")]
    pub paid: bool,
    /// Spread over the object.
    #[serde(flatten)]
    pub customer: Customer,
}

/// Part of an [`Order`].
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Customer {
    /// What they are called.
    pub name: String,
}

/// It may hold a secret.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Login {
    /// The secret.
    pub password: Option<Secret>,
}

/// It trusts whatever it reads to be its own.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Parcel(pub String);

impl From<String> for Parcel {
    fn from(number: String) -> Self {
        assert!(number.starts_with('P'), "{number} is no parcel's number");
        Self(number)
    }
}

/// A Rust task gives an [`Account`].
pub mod renamed {
    use super::Account;

    preflow::flow! {
        program renamed;
        task open -> account: Account { run: open }
    }

    async fn open(_: &Context) -> anyhow::Result<Account> {
        Ok(Account { user_name: Some("Ada".into()) })
    }
}

/// A condition tests the skipped field.
pub mod rush {
    use super::Order;

    preflow::flow! {
        program rush;
        inputs { order: Option<Order> }
        extern struct Order { urgent: bool, paid: bool, .. }
        task ship { when: order.paid && order.urgent, run: ship }
    }

    async fn ship(_: &Context) -> anyhow::Result<()> {
        Ok(())
    }
}

/// It restates the skipped field, and uses only the others.
pub mod dispatch {
    use super::{Customer, Login, Order, Parcel};

    preflow::flow! {
        program dispatch;
        inputs { order: Order, login: Login, limit: f64 = f64::INFINITY }
        extern struct Order { urgent: bool, paid: bool, customer: Customer }
        extern struct Customer { name: String }
        task ship -> shipped: Parcel { when: order.paid && !order.customer.name.is_empty(), run: ship }
    }

    async fn ship(_: &Context) -> anyhow::Result<Parcel> {
        Ok(Parcel("P1".into()))
    }
}
