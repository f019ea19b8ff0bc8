//! Keeps chains of events short on drivers whose events hold their wait lists for good.
//!
//! On Rusticl an event keeps each event that its command waited for, even after both have ended.
//! So a buffer that is written again and again, out of order or by two queues in turn, keeps all
//! of its past commands, at about 280 bytes each. To cut such a chain, the host now and then waits
//! for a command's wait list itself, and the command is enqueued without one.

use super::Timeline;
use crate::Result;
use crate::driver::Event;
use crate::sync::lock;

/// On average, one command in 1024 has its wait list cut.
const PERIOD: u64 = 1024;

impl Timeline {
    /// If the queue's next command is chosen for a cut, waits for the events in its `wait_list`,
    /// and takes them out of the list.
    pub(super) fn cut_chain(&self, wait_list: &mut Vec<Event>) -> Result<()> {
        if !self.common.events_keep_wait_lists
            || wait_list.is_empty()
            || !is_chosen(lock(&self.backlog).next)
        {
            return Ok(());
        }
        // Behind a closed gate the wait might never end, so then only ended events are taken out.
        if !self.common.gates.any_is_closed() {
            wait_list.iter().try_for_each(|event| self.report(event.wait()))?;
        }
        wait_list.retain(|event| !self.common.failure.has_ended(event));
        self.common.failure.check()
    }
}

/// Whether the command with this number has its wait list cut.
///
/// Choosing every 1024th command would never cut a chain of the odd-numbered commands. So the
/// number is multiplied by the golden ratio, whose multiples fall evenly on any repeating pattern.
fn is_chosen(number: u64) -> bool {
    number.wrapping_mul(0x9E37_79B9_7F4A_7C15) > u64::MAX - u64::MAX / PERIOD
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_several_chains_that_take_turns_is_cut() {
        for chains in 1..=64 {
            for chain in 0..chains {
                let mut links = (0..64 * PERIOD).map(|link| link * chains + chain);
                assert!(links.any(is_chosen), "chain {chain} of {chains}");
            }
        }
        assert_eq!((0..100 * PERIOD).filter(|&number| is_chosen(number)).count() / 4, 25);
    }
}
