//! A prompt prints the skipped field.

use super::Order;

preflow::flow! {
    program greeting;
    inputs { order: Order }
    extern struct Order { urgent: bool, .. }
    task greet;
}
