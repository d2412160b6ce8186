//! Limits on all that one scene unfolds to. A small file can name one huge thing many times, so each is counted before it
//! is made.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::Fallible;

pub(crate) struct Budget {
    pub(crate) bytes: Allowance,
    pub(crate) entities: Allowance,
    pub(crate) vertices: Allowance,
    pub(crate) triangles: Allowance,
    pub(crate) texels: Allowance,
    /// Numbers read from glTF accessors, animations and morph targets. A meshopt view counts one for 4 bytes.
    pub(crate) numbers: Allowance,
}

pub(crate) struct Allowance {
    what: &'static str,
    most: u64,
    spent: AtomicU64,
    /// Why it first refused.
    refusal: OnceLock<String>,
}

impl Budget {
    /// The usual limits, divided by `thrift`.
    pub(crate) fn new(thrift: u32) -> Self {
        let allowance = |what, most: u64| Allowance {
            what,
            most: most / u64::from(thrift.max(1)),
            spent: 0.into(),
            refusal: OnceLock::new(),
        };
        Self {
            bytes: allowance("bytes of files", 1 << 32),
            entities: allowance("entities", 5_000_000),
            vertices: allowance("vertices", 1 << 26),
            triangles: allowance("triangles", 1 << 26),
            texels: allowance("texels", 1 << 31),
            numbers: allowance("numbers in accessors", 1 << 30),
        }
    }

    /// Why a limit was exceeded, if one was. That refuses the whole file, and is never tolerated as a flaw.
    pub(crate) fn refusal(&self) -> Option<&str> {
        let all = [&self.bytes, &self.entities, &self.vertices, &self.triangles, &self.texels, &self.numbers];
        all.into_iter().find_map(|allowance| allowance.refusal.get()).map(String::as_str)
    }
}

impl Allowance {
    #[cfg(any(feature = "draco", feature = "fbx", feature = "obj"))]
    pub(crate) fn most(&self) -> u64 {
        self.most
    }

    #[cfg(any(feature = "draco", feature = "fbx", feature = "obj"))]
    pub(crate) fn left(&self) -> u64 {
        self.most.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    /// Fails with this cause, and remembers it.
    pub(crate) fn refuse(&self, cause: String) -> Fallible<()> {
        self.refusal.get_or_init(|| cause.clone());
        Err(cause)
    }

    pub(crate) fn spend(&self, amount: u64) -> Fallible<()> {
        let add = |spent: u64| Some(spent.saturating_add(amount));
        let (Ok(before) | Err(before)) = self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        self.check(before.saturating_add(amount))
    }

    /// Whether `total` alone is within the limit.
    pub(crate) fn check(&self, total: u64) -> Fallible<()> {
        match total <= self.most {
            true => Ok(()),
            false => self.refuse(format!("the scene has {total} {} or more; the limit is {}", self.what, self.most)),
        }
    }
}
