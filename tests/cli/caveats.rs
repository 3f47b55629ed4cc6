//! What qualifies a result stands beside it.
