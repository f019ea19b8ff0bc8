//! Finds the places of a launch's named arguments, during constant evaluation.

use crate::types::constant::each;
use crate::types::message::{Message, alike, equal};

/// The name of a kernel, and then those of the parameters that its caller gives, each followed by a space.
#[derive(Clone, Copy)]
pub struct Parameters(pub &'static str);

impl Parameters {
    /// The place of the argument `name`, which follows so many `positional` ones.
    ///
    /// It stops the compilation if the name is unknown, or if one of those has its place.
    #[track_caller]
    pub const fn place(mut self, positional: usize, name: &str) -> usize {
        let Some(kernel) = self.pop() else { unreachable!() };
        let mut message = Message::new();
        match self.place_of(name) {
            Some(place) if place >= positional => place,
            Some(_) => message
                .text("the argument ")
                .code(name)
                .text(" of ")
                .code(kernel)
                .text(" is given twice, by its place and by its name")
                .fail(),
            None => self.refuse(message.code(kernel).text(" takes no argument ").code(name), name),
        }
    }

    /// Returns the `places` of the named arguments, and stops the compilation if a parameter is left without one.
    #[track_caller]
    pub const fn complete<const N: usize>(
        mut self,
        positional: usize,
        places: [usize; N],
    ) -> [usize; N] {
        let Some(kernel) = self.pop() else { unreachable!() };
        let mut message = Message::new();
        let (mut place, mut missing) = (0, 0);
        while let Some(parameter) = self.pop() {
            let mut is_given = place < positional;
            each!(taken in &places => { is_given |= *taken == place; });
            if !is_given {
                match missing {
                    0 => message.text("the launch of ").code(kernel).text(" lacks "),
                    _ => message.text(", "),
                }
                .code(parameter);
                missing += 1;
            }
            place += 1;
        }
        if missing > 0 { message.fail() } else { places }
    }

    const fn place_of(mut self, name: &str) -> Option<usize> {
        let mut place = 0;
        while let Some(parameter) = self.pop() {
            if equal(parameter, name) {
                return Some(place);
            }
            place += 1;
        }
        None
    }

    /// Ends `message` with the parameter that `name` resembles, or else with all of them.
    #[track_caller]
    const fn refuse(mut self, message: &mut Message, name: &str) -> ! {
        let (mut all, mut separator) = (Message::new(), "; it takes ");
        while let Some(parameter) = self.pop() {
            if alike(parameter, name) {
                message.text("; write ").code(parameter).fail();
            }
            all.text(separator).code(parameter);
            separator = ", ";
        }
        message.text(all.as_str()).fail()
    }

    const fn pop(&mut self) -> Option<&'static str> {
        let mut end = 0;
        while end < self.0.len() && self.0.as_bytes()[end] != b' ' {
            end += 1;
        }
        let Some((_, rest)) = self.0.split_at_checked(end + 1) else { return None };
        let word = self.0.split_at(end).0;
        self.0 = rest;
        Some(word)
    }
}
