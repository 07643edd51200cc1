//! The programs that ship with preflow.
