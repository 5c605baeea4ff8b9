//! Who calls whom: what the manager and the passes across functions start from.

mod order;
mod references;

pub(crate) use order::{CallOrder, Callees};
pub(crate) use references::{
    References, addresses_in, call_fits, known_elsewhere, visible_outside,
};
