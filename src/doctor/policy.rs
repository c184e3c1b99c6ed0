//! Which repairs are applied, asked about or left, by their class and the flags.

use repairs::{Class, Repair};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// `--lint`, a bare `--json`, or no terminal and no flag.
    Look,
    /// No terminal, and only a flag that names one repair.
    Requested,
    /// A terminal and no flag.
    Ask,
    /// `--non-interactive`.
    Unattended,
    /// `--repair --non-interactive`.
    RepairUnattended,
    /// `--repair` or `--yes`.
    Repair,
    /// `--repair --force`.
    Force,
}

#[derive(Debug, Clone, Copy)]
pub struct Policy {
    pub mode: Mode,
    pub dry_run: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Apply,
    Ask { default: bool },
    Leave,
}

impl Policy {
    pub const LOOK: Self = Self { mode: Mode::Look, dry_run: false };

    pub fn may_write(self) -> bool {
        self.mode != Mode::Look && !self.dry_run
    }

    pub fn decide(self, repair: &Repair) -> Decision {
        use Class::{Aggressive, Attended, Import, Recommended, Safe, Service};
        use Mode::{Ask, Force, Look, Repair, RepairUnattended, Unattended};

        match (self.mode, repair.class) {
            (Look, _) => Decision::Leave,
            (Ask, Aggressive | Import | Attended) => Decision::Ask { default: false },
            (RepairUnattended | Repair | Force, Import) if repair.requested => Decision::Apply,
            (_, Import | Attended) => Decision::Leave,
            _ if repair.requested => Decision::Apply,
            (Ask, _) => Decision::Ask { default: true },
            (Unattended, Safe)
            | (RepairUnattended, Safe | Recommended)
            | (Repair, Safe | Recommended | Service)
            | (Force, _) => Decision::Apply,
            _ => Decision::Leave,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_documented_table() {
        let modes = [Mode::Look, Mode::Ask, Mode::Unattended, Mode::RepairUnattended, Mode::Repair, Mode::Force];
        for (class, requested, row) in [
            (Class::Safe, false, "-Y++++"),
            (Class::Recommended, false, "-Y-+++"),
            (Class::Service, false, "-Y--++"),
            (Class::Aggressive, false, "-N---+"),
            (Class::Import, false, "-N----"),
            (Class::Import, true, "-N-+++"),
            (Class::Attended, false, "-N----"),
        ] {
            let repair = Repair::new(class, "", []).requested(requested);
            let cell = |mode| match (Policy { mode, dry_run: false }).decide(&repair) {
                Decision::Apply => '+',
                Decision::Ask { default: true } => 'Y',
                Decision::Ask { default: false } => 'N',
                Decision::Leave => '-',
            };
            assert_eq!(String::from_iter(modes.map(cell)), row, "{class}");
        }
    }
}
