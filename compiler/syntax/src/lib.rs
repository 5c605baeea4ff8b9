//! C tokens, preprocessor, grammar and syntax tree for cpu0cc.
