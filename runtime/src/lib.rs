//! Agent programs whose task graph and prompts are checked at compile time.
