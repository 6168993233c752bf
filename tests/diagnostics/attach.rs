//! The socket and the file of counters: who gets in, and what is left behind.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::{JDK, Running, assert_has, eventually, output_of};

const NOBODY: u32 = 65534;

fn ask(subject: &Running, request: &[u8]) -> String {
    let (mut client, mut reply) = (UnixStream::connect(subject.socket()).unwrap(), Vec::new());
    client.write_all(request).unwrap();
    // The VM may hang up with some of the request unread.
    let _ = client.read_to_end(&mut reply);
    String::from_utf8(reply).unwrap()
}

#[test]
fn both_files_are_private_and_go_at_exit() {
    let mut subject = Running::start("Subject");
    assert!(!subject.socket().exists());
    subject.jcmd("VM.uptime");
    let files = [subject.socket(), subject.counters()];
    assert!(files.iter().all(|file| file.metadata().unwrap().mode() & 0o777 == 0o600));
    subject.signal("TERM");
    subject.child.wait().unwrap();
    assert!(files.iter().all(|file| !file.exists()));
}

#[test]
fn the_next_vm_clears_what_a_killed_one_has_left() {
    let mut killed = Running::start("Subject");
    killed.jcmd("VM.uptime");
    killed.child.kill().unwrap();
    // Until it is waited for, the process still exists, and no other VM clears up after it.
    assert!(killed.socket().exists() && killed.counters().exists());
    killed.child.wait().unwrap();
    let _next = Running::start("Subject");
    eventually(|| !killed.counters().exists() && !killed.socket().exists());
}

#[test]
fn slow_and_broken_clients_hold_up_neither_the_vm_nor_other_clients() {
    let mut subject = Running::start("-XX:+StartAttachListener Subject");
    let requests: [&[u8]; 3] =
        [b"", b"1\0jcmd\0VM.", &[&b"1\0jcmd\0"[..], &b"VM.info\n".repeat(100), b"\0\0\0"].concat()];
    let _idle = requests.map(|request| {
        let mut client = UnixStream::connect(subject.socket()).unwrap();
        client.write_all(request).map(|()| client).unwrap()
    });
    subject.order("collect");
    assert_has(&subject.jcmd("GC.class_histogram"), &["Subject$Marker"]);
    assert_eq!(ask(&subject, b"2\0jcmd\0help\0\0\0"), "101\n");
    assert_eq!(ask(&subject, b"1\0dance\xff\n\0\0\0\0"), "-1\nOperation dance\u{fffd}\\u000a not recognized!\n");
    assert_has(&ask(&subject, &[b'1'; 20_000]), &["-1\nThe request is longer"]);
    assert_has(&ask(&subject, b"1\0load\0instrument\0false\0x.jar\0"), &["-1\ntenure does not support agents"]);
}

#[test]
fn a_socket_that_was_removed_comes_back_and_a_link_in_its_place_is_not_followed() {
    let subject = Running::start("Subject");
    subject.jcmd("VM.uptime");
    fs::remove_file(subject.socket()).unwrap();
    let victim = subject.folder.path().join("victim");
    symlink(&victim, subject.socket()).unwrap();
    assert_has(&subject.jcmd("VM.version"), &["JDK ", &JDK.version]);
    assert!(!victim.exists());
}

#[test]
fn flags_turn_each_file_off() {
    let mut subject = Running::start("-XX:+DisableAttachMechanism Subject");
    let refusal = subject.tool_command("jcmd PID VM.uptime").output().unwrap();
    assert_has(&String::from_utf8_lossy(&refusal.stderr), &["does not support the attach mechanism"]);
    fs::write(subject.folder.path().join(format!(".attach_pid{}", subject.pid())), "").unwrap();
    subject.signal("QUIT");
    subject.read_until("Full thread dump");
    assert!(!subject.socket().exists());

    let subject = Running::start("-XX:-UsePerfData -Xrs Subject");
    assert_has(&subject.tool("jcmd PID VM.version"), &["JDK ", &JDK.version]);
    assert!(!subject.counters().exists());
}

/// Only root can act as a second user. Anyone can plant a link.
#[test]
fn another_users_trigger_and_connection_are_ignored() {
    let mut subject = Running::start("Subject");
    let is_root = subject.folder.path().metadata().unwrap().uid() == 0;
    let trigger = subject.folder.path().join(format!(".attach_pid{}", subject.pid()));
    match is_root {
        true => fs::write(&trigger, "").and_then(|()| chown(&trigger, Some(NOBODY), None)).unwrap(),
        false => symlink(env!("CARGO_BIN_EXE_tenure"), &trigger).unwrap(),
    }
    subject.signal("QUIT");
    subject.read_until("Full thread dump");
    assert!(!subject.socket().exists());
    fs::remove_file(trigger).unwrap();
    if is_root {
        subject.jcmd("VM.uptime");
        fs::set_permissions(subject.socket(), Permissions::from_mode(0o666)).unwrap();
        let script = "import socket, sys\nclient = socket.socket(socket.AF_UNIX)\nclient.connect(sys.argv[1])\n\
                      try: client.send(b'1\\0jcmd\\0help\\0\\0\\0'); print(client.recv(2))\nexcept ConnectionError: print(b'')";
        let reply = |user| {
            output_of(Command::new("/usr/bin/python3").args(["-c", script]).arg(subject.socket()).uid(user).gid(user))
        };
        assert_eq!([reply(0), reply(NOBODY)], ["b'0\\n'\n", "b''\n"]);
    }
}
