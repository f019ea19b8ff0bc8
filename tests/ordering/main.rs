//! The order of commands across queues, threads, gates and other libraries.

mod concurrency;
mod events;
mod interop;
mod ordering_model;
