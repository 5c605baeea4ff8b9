//! C type checking and lowering to IR for cpu0cc.
