//! Drives the coordinator by hand, as a driver would.

mod driver;
mod flows;
mod resumes;
mod stored;
mod workers;
