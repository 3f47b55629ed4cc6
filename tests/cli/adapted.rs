//! Comparisons once users have adapted.
