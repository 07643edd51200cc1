//! What the command line needs of the system that it runs on: signals and the terminal.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// Requests to stop: Ctrl-C, and SIGTERM or Ctrl-Break. Listening takes the place of their usual effect.
pub struct Interrupts {
    #[cfg(unix)]
    signals: (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)]
    signals: (tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlBreak),
}

impl Interrupts {
    /// Starts to listen.
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        #[cfg(windows)]
        let signals = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
        Ok(Self { signals })
    }

    /// Waits for the next one.
    pub async fn next(&mut self) {
        let (interrupt, terminate) = &mut self.signals;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

/// Forgets what was typed before a question was shown, so that it cannot pass for the answer.
pub fn discard_typed_input() {
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
}

/// Whether a whole line has been typed or pasted, and not yet read.
pub fn has_typed_line() -> bool {
    #[cfg(unix)]
    return rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0);
    #[cfg(not(unix))]
    false
}

/// The most bytes of a line that a terminal keeps. It drops the rest without a sign.
pub const MAX_LINE_BYTES: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

/// A program that has been lent the terminal, such as an editor. Dropping it ends the program, and puts
/// back the terminal's modes.
pub struct Foreground {
    child: Child,
    #[cfg(unix)]
    modes: Option<rustix::termios::Termios>,
}

impl Foreground {
    /// How long a program has to clear the screen and save its work, before it is killed.
    const GRACE: Duration = Duration::from_secs(2);

    /// How often to ask whether it has ended.
    pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

    /// Starts the program. It draws on stderr, since stdout may be a file that awaits the result.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            modes: rustix::termios::tcgetattr(io::stdin()).ok(),
            child: command.stdout(io::stderr()).spawn()?,
        })
    }

    /// Its exit status, once it has ended.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    fn is_running(&mut self) -> bool {
        matches!(self.try_wait(), Ok(None))
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        #[cfg(unix)]
        if self.is_running() {
            use rustix::process::{Pid, Signal, kill_process};
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
        }
        let asked = Instant::now();
        while cfg!(unix) && self.is_running() && asked.elapsed() < Self::GRACE {
            std::thread::sleep(Self::POLL_INTERVAL);
        }
        // Both fail only if it has already ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
        #[cfg(unix)]
        if let Some(modes) = &self.modes {
            let now = rustix::termios::OptionalActions::Now;
            let _ = rustix::termios::tcsetattr(io::stdin(), now, modes);
        }
    }
}
