//! Counting the bytes that an export reads and writes, for whoever draws a bar.

use std::io::{self, Read};
use std::sync::Arc;

use crate::{Action, Content, Write};

#[derive(Clone)]
pub struct Progress(Arc<dyn Fn(u64) + Send + Sync>);

impl Progress {
    /// `advance` is told of each further number of bytes.
    pub fn new(advance: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self(Arc::new(advance))
    }

    /// To be told of each action of an export as it starts. Larger writes than a copy count their own bytes.
    pub fn starting(&self, action: &Action) {
        if let Action::Write(Write { content: Content::CopyOf(source), .. }) = action {
            (self.0)(source.metadata().map_or(0, |metadata| metadata.len()));
        }
    }

    pub(super) fn advance(&self, bytes: usize) {
        (self.0)(bytes as u64);
    }

    pub(super) fn watch<R: Read>(&self, reader: R) -> Watched<'_, R> {
        Watched { reader, progress: self }
    }
}

pub(super) struct Watched<'a, R> {
    reader: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|bytes| self.progress.advance(*bytes))
    }
}
