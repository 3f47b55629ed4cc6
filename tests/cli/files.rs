//! What happens to the files of users.
