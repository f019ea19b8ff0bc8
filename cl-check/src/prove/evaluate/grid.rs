//! What a launch's grid says about a work-item's ids.

use super::Evaluation;
use crate::prove::linear::Linear;
use crate::prove::model::Axis;
use crate::prove::range::Range;

/// Some drivers compute an id in 32 bits with a sign, so nothing is assumed of a grid that ends past this.
const LAST_ID: i64 = i32::MAX as i64;

impl Evaluation<'_> {
    pub(super) fn define_axis(&mut self, axis: &Axis) -> Option<()> {
        let size = self.known(axis.size).filter(|size| (1..=LAST_ID).contains(size))?;
        let offset =
            self.known(axis.offset).filter(|offset| (0..=LAST_ID - size).contains(offset))?;
        let given = axis.sees_groups.then(|| self.known(axis.given_group)).flatten();
        let (solver, below) =
            (&mut self.space.solver, |end: i64| Range { low: 0, high: (end - 1).into() });
        let global_id = match given.filter(|&group| group > 0 && size % group == 0) {
            Some(group) => {
                let (group_id, local_id) =
                    (solver.fresh_uniform(below(size / group)), solver.fresh(below(group)));
                let [local_size, groups] =
                    [group, size / group].map(|size| Linear::constant(size.into()));
                self.define_groups(axis, [local_id, local_size, group_id, groups]);
                group_id.combined(group, &local_id, 1)?
            }
            None if axis.sees_groups => {
                let [local_id, last_id, group_id, last_group] =
                    [(); 4].map(|()| solver.fresh(below(size)));
                solver.assume(&local_id.minus(&last_id)?);
                solver.assume(&group_id.minus(&last_group)?);
                self.define_groups(axis, [local_id, last_id.plus(1), group_id, last_group.plus(1)]);
                self.space.solver.fresh(below(size))
            }
            None => solver.fresh(below(size)),
        };
        self.define(axis.global_id, global_id.plus(offset.into()), true);
        Some(())
    }

    fn define_groups(&mut self, axis: &Axis, sums: [Linear; 4]) {
        let nodes = [axis.local_id, axis.local_size, axis.group_id, axis.groups];
        nodes.into_iter().zip(sums).for_each(|(node, sum)| self.define(node, sum, true));
    }
}
