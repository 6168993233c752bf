//! `tenure watch`: a live picture of the data areas, served to a browser on the same machine.
//!
//! The server listens on loopback only, and only reads. Other users of the machine lack the token in its address, and a
//! web site that has its own name resolved to loopback fails the check of the `Host` header.

mod state;

use std::net::{Ipv4Addr, TcpListener};

use parking_lot::Mutex;
use tenure_vm::{Thread, vm};
use tiny_http::{Header, Method, Request, Response, Server};

use crate::page::{asset, document};
use crate::text::reason;

/// The server, from when its port is open until there is a VM.
static WAITING: Mutex<Option<Watch>> = Mutex::new(None);

struct Watch {
    server: Server,
    port: u16,
    token: String,
}

/// Opens `port`, or any free one for zero, and returns the address of the page.
pub fn watch_on(port: u16) -> Result<String, String> {
    let refusal = |error| format!("cannot listen on port {port}: {}", reason(&error));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refusal)?;
    let (port, mut random) = (listener.local_addr().map_err(refusal)?.port(), [0; 16]);
    getrandom::fill(&mut random).map_err(|error| format!("cannot make a token: {error}"))?;
    let token = format!("{:032x}", u128::from_ne_bytes(random));
    let address = format!("http://127.0.0.1:{port}/{token}/");
    let server = Server::from_listener(listener, None).map_err(|error| format!("cannot serve the page: {error}"))?;
    *WAITING.lock() = Some(Watch { server, port, token });
    Ok(address)
}

pub(crate) fn start() {
    let Some(watch) = WAITING.lock().take() else { return };
    vm().sample_allocations(state::note_refill);
    let serve = move |thread: &mut Thread| {
        while let Ok(request) = thread.blocking(|| watch.server.recv()) {
            let (status, kind, body) = watch.answer(thread, &request);
            let headers = [
                ("Content-Type", kind),
                ("Cache-Control", "no-store"),
                ("X-Content-Type-Options", "nosniff"),
                ("X-Frame-Options", "DENY"),
            ];
            let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
            let response = headers.fold(Response::from_data(body).with_status_code(status), Response::with_header);
            // A client that is slow, or that never sends the body it announced, must not keep the others waiting.
            let _ = thread.blocking(|| std::thread::Builder::new().spawn(move || request.respond(response)));
        }
    };
    if let Err(error) = vm().spawn(crate::options::THREAD, serve) {
        tenure_jdk::complain(format_args!("tenure: cannot serve the page: {error}\n"));
    }
}

impl Watch {
    fn answer(&self, thread: &mut Thread, request: &Request) -> (u16, &'static str, String) {
        let refuse = |status, text: &str| (status, "text/plain", format!("{text}\n"));
        let host =
            request.headers().iter().find(|header| header.field.equiv("Host")).map(|header| header.value.as_str());
        let is_local = ["127.0.0.1", "localhost"].iter().any(|name| host == Some(&format!("{name}:{}", self.port)));
        let (token, file) = request.url().trim_start_matches('/').split_once('/').unwrap_or_default();
        // The comparison takes as long for a near miss as for any other.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |bits, (given, own)| bits | given ^ own);
        match file {
            _ if !is_local => refuse(403, "The Host header must name this machine's loopback address."),
            _ if token.len() != self.token.len() || difference != 0 => {
                refuse(403, "Use the whole address that tenure printed.")
            }
            _ if *request.method() != Method::Get => refuse(405, "This page only reads."),
            "" => (200, "text/html; charset=utf-8", document("watch", asset!("watch.html"), asset!("watch.js"))),
            "state" => (200, "application/json", thread.scope(state::now).to_string()),
            _ => refuse(404, "There is no such file."),
        }
    }
}
