//! Test programs, runners and generators for cpu0.
