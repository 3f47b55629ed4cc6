//! Writing a scenario for a Slurm site.

use std::path::{Path, PathBuf};

use makespan_scenario::{Site, SiteFiles};

use crate::fit::read_options;
use crate::{Error, Simulator, Unmodelled};

/// The files that describe a Slurm site.
#[derive(Clone, Debug)]
pub struct SlurmFiles {
    files: SiteFiles,
    encoding: Option<String>,
}

impl SlurmFiles {
    /// Its `slurm.conf`, and its jobs as `sacct` prints them.
    pub fn new(conf: impl Into<PathBuf>, log: impl Into<PathBuf>) -> Self {
        let files = SiteFiles { conf: conf.into(), log: log.into(), ..SiteFiles::default() };
        Self { files, encoding: None }
    }

    /// The output of `sacctmgr --parsable2 show qos`.
    #[must_use]
    pub fn qos(mut self, file: impl Into<PathBuf>) -> Self {
        self.files.qos = Some(file.into());
        self
    }

    /// The output of `sacctmgr --parsable2 show assoc tree`.
    #[must_use]
    pub fn assoc(mut self, file: impl Into<PathBuf>) -> Self {
        self.files.assoc = Some(file.into());
        self
    }

    /// The output of `sacctmgr --parsable2 show reservations`, or of `scontrol show reservations`.
    #[must_use]
    pub fn reservations(mut self, file: impl Into<PathBuf>) -> Self {
        self.files.reservations = Some(file.into());
        self
    }

    /// The encoding of all the files, such as `windows-1252`. By default UTF-8.
    #[must_use]
    pub fn encoding(self, name: impl Into<String>) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }
}

impl Simulator {
    /// Describes a Slurm site as a scenario that replays its log. The scenario's paths start from
    /// `folder`, which is `""` for [`parse`](Self::parse).
    pub fn slurm_site(
        &self,
        files: &SlurmFiles,
        folder: impl AsRef<Path>,
    ) -> Result<SlurmSite, Error> {
        let options = read_options(files.encoding.as_deref())?;
        Site::read(&files.files, folder.as_ref(), &options).map(SlurmSite).map_err(Error::of_data)
    }
}

/// A Slurm site as a scenario.
#[derive(Clone, Debug)]
pub struct SlurmSite(Site);

impl SlurmSite {
    /// The scenario's text, with comments.
    pub fn toml(&self) -> &str {
        &self.0.toml
    }

    /// The site's settings that affect scheduling, and that the scenario leaves out.
    pub fn unmodelled(&self) -> &[Unmodelled] {
        &self.0.unmodelled
    }
}
