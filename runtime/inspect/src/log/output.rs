//! Where lines go.
//!
//! Standard output and standard error are written at once, so that lines keep their place among the program's own. A
//! file has a thread that writes it, so that a slow disk holds up no Java thread until the queue is full.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use super::decorators::Decorators;
use super::file::LogFile;
use super::{Level, Line, TagSet};
use crate::text::reason;

/// How many messages may wait for one writer.
const QUEUE_LENGTH: usize = 8192;
/// A writer rests this long between batches. Until then, queueing a message needs no system call.
const REST: Duration = Duration::from_millis(2);
/// How long the process waits at exit for a writer that makes no progress.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Sink {
    Stdout,
    Stderr,
    File(LogFile),
}

impl Sink {
    fn write(&mut self, text: &str) -> io::Result<()> {
        match self {
            Self::Stdout => tenure_jdk::print(text),
            Self::Stderr => _ = io::stderr().write_all(text.as_bytes()),
            Self::File(file) => return file.write(text.as_bytes()),
        }
        Ok(())
    }

    /// The body of a writer's thread.
    fn serve(mut self, queue: &Receiver<Message>) {
        let mut is_failing = false;
        while let Ok(first) = queue.recv() {
            let (mut batch, mut outcome) = (String::new(), Ok(()));
            for message in [first].into_iter().chain(queue.try_iter().take(QUEUE_LENGTH)) {
                if let Message::Text(text) = &message {
                    batch += text;
                    continue;
                }
                outcome = outcome.and(self.write(&std::mem::take(&mut batch)));
                if let (Message::Rotate(_), Self::File(file)) = (&message, &mut self) {
                    outcome = outcome.and(file.rotate());
                }
                if let Message::Flush(done) | Message::Rotate(done) = message {
                    let _ = done.send(());
                }
            }
            let outcome = outcome.and(self.write(&batch));
            if let (Err(error), Self::File(file), false) = (&outcome, &self, is_failing) {
                tenure_jdk::complain(format_args!(
                    "tenure: cannot write the log {}: {}\n",
                    file.path().display(),
                    reason(error)
                ));
            }
            is_failing = outcome.is_err();
            std::thread::sleep(REST);
        }
    }
}

pub(super) enum Message {
    Text(String),
    /// Answers once everything before it is written.
    Flush(SyncSender<()>),
    /// Rotates, and then answers.
    Rotate(SyncSender<()>),
}

enum Route {
    Direct(Sink),
    Queued(SyncSender<Message>),
}

/// One destination, with what it wants and how that is decorated.
pub(super) struct Output {
    /// `stdout`, `stderr` or `file=` and the name as given.
    pub name: String,
    /// The lowest level that it takes of each [`TagSet`].
    pub levels: [Level; TagSet::ALL.len()],
    pub decorators: Decorators,
    route: Route,
    /// How many messages found the queue full since the last that did not.
    dropped: u64,
}

impl Output {
    /// An output that takes nothing yet, and is written at once.
    pub fn new(name: &str, sink: Sink) -> Self {
        let levels = [Level::Off; TagSet::ALL.len()];
        Self { name: name.into(), levels, decorators: Decorators::default(), route: Route::Direct(sink), dropped: 0 }
    }

    /// Hands the writing over to a thread.
    pub fn start_writer(&mut self) -> io::Result<()> {
        if let Route::Direct(_) = self.route {
            let ((sender, queue), (hand_over, handed)) = (mpsc::sync_channel(QUEUE_LENGTH), mpsc::channel::<Sink>());
            std::thread::Builder::new()
                .name("Log Writer".into())
                .spawn(move || handed.recv().map(|sink| sink.serve(&queue)))?;
            if let Route::Direct(sink) = std::mem::replace(&mut self.route, Route::Queued(sender)) {
                let _ = hand_over.send(sink);
            }
        }
        Ok(())
    }

    /// Writes those of `lines` that it wants. A full queue is waited for, unless it `may_drop` them.
    pub fn write(&mut self, lines: &[Line], now: Duration, may_drop: bool) {
        let mut text = String::new();
        for line in lines.iter().filter(|line| line.level >= self.levels[line.set as usize]) {
            if text.is_empty() && self.dropped > 0 {
                let notice = format!("{} messages dropped due to async logging", self.dropped);
                self.decorators.write(
                    &mut text,
                    &Line { set: TagSet::Logging, level: Level::Warning, uptime: line.uptime, text: notice },
                    now,
                );
            }
            self.decorators.write(&mut text, line, now);
        }
        match &mut self.route {
            _ if text.is_empty() => {}
            Route::Direct(sink) => _ = sink.write(&text),
            Route::Queued(queue) if may_drop => {
                self.dropped = if queue.try_send(Message::Text(text)).is_ok() { 0 } else { self.dropped + 1 };
            }
            Route::Queued(queue) => _ = queue.send(Message::Text(text)),
        }
    }

    /// Has the writer, if there is one, deal with all that is queued and then with `request`.
    pub fn ask(&self, request: fn(SyncSender<()>) -> Message) {
        let (Route::Queued(queue), (done, answer)) = (&self.route, mpsc::sync_channel(1)) else { return };
        let mut rests = 0..PATIENCE.as_millis() / REST.as_millis();
        while queue.try_send(request(done.clone())).is_err() {
            if rests.next().is_none() {
                return;
            }
            std::thread::sleep(REST);
        }
        let _ = answer.recv_timeout(PATIENCE);
    }
}
