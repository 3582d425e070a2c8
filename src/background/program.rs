//! The file of the running program, which a long-lived process checks for an upgrade or a removal.

use std::path::PathBuf;
use std::time::SystemTime;
use std::{env, io};

use crate::store::files::get_modified;

pub struct Program {
    pub path: PathBuf,
    /// `None` if the file had gone before the process could look.
    modified: Option<SystemTime>,
}

impl Program {
    pub fn find() -> io::Result<Self> {
        let path = env::current_exe()?;
        Ok(Self { modified: get_modified(&path), path })
    }

    pub fn is_changed(&self) -> bool {
        self.modified.is_none() || get_modified(&self.path) != self.modified
    }
}
