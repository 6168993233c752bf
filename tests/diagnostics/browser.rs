//! Headless Chromium, through its WebDriver server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::number_after;

pub const ENTER: &str = "\u{e007}";
pub const PAGE_UP: &str = "\u{e00e}";
pub const END: &str = "\u{e010}";
pub const LEFT: &str = "\u{e012}";
pub const FITS_ITS_WINDOW: &str = "document.documentElement.scrollWidth <= document.documentElement.clientWidth";

/// Sends one request to a port of this machine, and returns the status and the body.
pub fn http(port: u16, host: &str, request: &str, body: &str) -> (u64, String) {
    let mut stream = BufReader::new(TcpStream::connect(("127.0.0.1", port)).unwrap());
    write!(
        stream.get_mut(),
        "{request} HTTP/1.1\r\nHost: {host}:{port}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(stream.read_line(&mut head).unwrap(), 0);
    }
    let mut body = vec![0; number_after(&head.to_lowercase(), "content-length:") as usize];
    stream.read_exact(&mut body).unwrap();
    (number_after(&head, " "), String::from_utf8(body).unwrap())
}

pub struct Browser {
    driver: Child,
    port: u16,
    session: String,
}

impl Browser {
    /// Opens `address` in a window of this width, with every other host out of reach.
    pub fn open(address: &str, width: u32) -> Self {
        let mut driver =
            Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().expect(".ci/run installs it");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = number_after(&lines.find(|line| line.contains("successfully")).unwrap(), "port") as u16;
        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let options = json!({ "args": flags, "mobileEmulation": { "deviceMetrics": { "width": width, "height": 900, "mobile": false, "touch": false } } });
        let mut browser = Self { driver, port, session: String::new() };
        let session = browser.post("", json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": options } } }));
        browser.session = format!("/{}", session["sessionId"].as_str().unwrap());
        browser.go_to(address);
        browser
    }

    pub fn go_to(&self, address: &str) {
        self.post("/url", json!({ "url": address }));
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let (status, answer) =
            http(self.port, "127.0.0.1", &format!("POST /session{}{path}", self.session), &body.to_string());
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str::<Value>(&answer).unwrap()["value"].take()
    }

    /// The value of an expression in the page.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    /// The text that an element shows.
    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.evaluate(&format!("document.querySelector({selector:?}).innerText")).as_str().unwrap().into()
    }

    /// Gives an element the focus, and presses keys.
    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        let found = self.post("/element", json!({ "using": "css selector", "value": selector }));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/value"), json!({ "text": keys }));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        http(self.port, "127.0.0.1", &format!("DELETE /session{}", self.session), "");
        let _ = self.driver.kill().and_then(|()| self.driver.wait());
    }
}
