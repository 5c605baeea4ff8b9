//! The register allocators of cpu0cc, and their checker.
