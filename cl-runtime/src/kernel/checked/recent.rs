//! Remembers which variant a kernel's last few launches have taken, so that a repeated one needs no proof.

/// How many launches are remembered.
const LAUNCHES: usize = 8;

#[derive(Default)]
pub(super) struct Recent {
    /// The most recently used comes first.
    launches: Vec<Launch>,
    /// The positions of the scalars that a proof has been seen to need.
    needed: Vec<usize>,
}

#[derive(Default)]
struct Launch {
    /// Its inputs. The proof holds for any value of one that is `None`.
    words: Vec<Option<u64>>,
    variant: usize,
}

impl Launch {
    /// The positions at which `words` has another value.
    #[inline]
    fn differences(&self, words: &[Option<u64>]) -> impl Iterator<Item = usize> {
        let both = self.words.iter().zip(words).enumerate();
        both.filter(|(_, (own, other))| own.is_some() && own != other).map(|(position, _)| position)
    }
}

impl Recent {
    #[inline]
    pub fn find(&mut self, words: &[Option<u64>]) -> Option<usize> {
        let position =
            self.launches.iter().position(|one| one.differences(words).next().is_none())?;
        if position > 0 {
            self.launches[..=position].rotate_right(1);
        }
        Some(self.launches[0].variant)
    }

    /// Remembers a launch in place of the oldest.
    ///
    /// A scalar such as a seed can change each time and not matter. So if a launch of the same variant
    /// differs in nothing but scalars, `holds` is asked whether the proof holds for any values of those.
    pub fn add(
        &mut self,
        words: &[Option<u64>],
        variant: usize,
        may_not_matter: impl Fn(usize) -> bool,
        holds: impl FnOnce(&[Option<u64>]) -> bool,
    ) {
        if self.launches.len() < LAUNCHES {
            self.launches.push(Launch::default());
        }
        self.launches.rotate_right(1);
        let [new, earlier @ ..] = &mut self.launches[..] else {
            unreachable!("one has been pushed")
        };
        new.variant = variant;
        let may_not_matter =
            |position| may_not_matter(position) && !self.needed.contains(&position);
        let is_alike =
            |one: &&Launch| one.variant == variant && one.differences(words).all(&may_not_matter);
        if let Some(alike) =
            earlier.iter().filter(is_alike).min_by_key(|one| one.differences(words).count())
        {
            new.words.clear();
            new.words.extend(
                alike.words.iter().zip(words).map(|(own, other)| own.filter(|_| own == other)),
            );
            if holds(&new.words) {
                return;
            } else if alike.differences(words).count() == 1 {
                self.needed.extend(alike.differences(words));
            }
        }
        words.clone_into(&mut new.words);
    }
}
