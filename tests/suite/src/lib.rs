//! Programs that exist to be tested.
