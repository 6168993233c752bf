//! Version 1 of the attach protocol: one request and one reply on each connection.
//!
//! A request is five strings that each end in a zero byte: the version, the operation and three arguments. A reply is a
//! line with a status, and then text.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use crate::text::Answer;

const LONGEST_REQUEST: usize = 16 << 10;
/// How long a client may take to send its request.
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// How long a client may leave a reply unread. It may be in a pipe to a pager.
const REPLY_TIME: Duration = Duration::from_secs(600);
const WRONG_VERSION: &[u8] = b"101\n";

pub(super) struct Request {
    pub operation: String,
    pub arguments: [OsString; 3],
}

/// Reads the request, unless the client hangs up, is too slow or does not speak the protocol.
pub(super) fn receive(mut client: &UnixStream) -> Option<Request> {
    let (deadline, mut buffer, mut filled) = (Instant::now() + REQUEST_TIME, vec![0; LONGEST_REQUEST], 0);
    loop {
        let strings: Vec<_> = buffer[..filled].split(|&byte| byte == 0).map(OsStr::from_bytes).collect();
        match strings[..] {
            [version, _, ..] if version != "1" => return client.write_all(WRONG_VERSION).ok().and(None),
            [_, operation, first, second, third, _, ..] => {
                let arguments = [first, second, third].map(OsString::from);
                return Some(Request { operation: operation.to_string_lossy().into(), arguments });
            }
            _ if filled == LONGEST_REQUEST => {
                reply(client, Err(format!("The request is longer than {LONGEST_REQUEST} bytes.")));
                return None;
            }
            _ => {}
        }
        client.set_read_timeout(Some(deadline.checked_duration_since(Instant::now())?)).ok()?;
        match client.read(&mut buffer[filled..]) {
            Ok(count @ 1..) => filled += count,
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
            _ => return None,
        }
    }
}

pub(super) fn reply(mut client: &UnixStream, answer: Answer) {
    let parts = match &answer {
        Ok(text) => ["0\n", text, ""],
        Err(text) => ["-1\n", text, "\n"],
    };
    // Nobody is left to tell that a client has gone.
    let _ = client
        .set_write_timeout(Some(REPLY_TIME))
        .and_then(|()| parts.iter().try_for_each(|part| client.write_all(part.as_bytes())));
}
