//! Headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only so that a browser that hangs fails the test.
const PATIENCE: Duration = Duration::from_secs(120);

/// Chromium wants the pipe on descriptors 3 and 4, and as root it starts only without its sandbox.
const LAUNCH: &str = r#"
    if [ "$(id -u)" = 0 ]; then set -- --no-sandbox "$@"; fi
    exec "$0" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --window-size=1440,1000 \
        --remote-debugging-pipe "$@" 3<&0 4>&1 </dev/null >/dev/null 2>"$LOG"
"#;

fn chromium() -> PathBuf {
    let on_path = || {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
        let names = ["chromium", "google-chrome", "chromium-browser"].into_iter();
        names.flat_map(|name| folders.iter().map(move |it| it.join(name))).find(|it| it.is_file())
    };
    env::var_os("LANTERN_CHROMIUM").map(PathBuf::from).or_else(on_path).expect(
        "the page is tested in Chromium: install it (on Debian, `apt-get install chromium`), \
         or set LANTERN_CHROMIUM to the path of Chromium or Chrome",
    )
}

pub(super) struct Browser {
    process: Child,
    messages: Receiver<Value>,
    profile: TempDir,
    session: Option<Value>,
    last_id: u64,
    events: Vec<Value>,
}

impl Browser {
    /// Opens the page of the report in `folder`, as a file.
    pub(super) fn open(folder: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH])
            .arg(chromium())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .env("LOG", profile.path().join("log"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let mut pipe =
            BufReader::new(process.stdout.take().unwrap()).split(0).map_while(Result::ok);
        thread::spawn(move || {
            pipe.try_for_each(|it| sender.send(serde_json::from_slice(&it).unwrap()))
        });

        let mut browser =
            Self { process, messages, profile, session: None, last_id: 0, events: vec![] };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let url = format!("file://{}", folder.join("index.html").display());
        browser.events.clear();
        browser.call("Page.navigate", json!({ "url": url }));
        while browser.events("Page.loadEventFired").next().is_none() {
            let event = browser.receive();
            browser.events.push(event);
        }
        browser
    }

    fn receive(&self) -> Value {
        self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            let log = std::fs::read_to_string(self.profile.path().join("log")).unwrap_or_default();
            panic!("Chromium does not answer ({error}):\n{log}")
        })
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        // If Chromium is gone, `receive` says why.
        self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).ok();
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn events(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |it| it["method"] == method).map(|it| &it["params"])
    }

    /// The value of an expression, once the page has loaded its pictures and drawn them.
    /// `one` and `all` find elements by selector.
    pub(super) fn eval(&mut self, expression: &str) -> Value {
        let expression = format!(
            "(async () => {{
                const one = (selector) => document.querySelector(selector);
                const all = (selector) => [...document.querySelectorAll(selector)];
                do await new Promise(requestAnimationFrame); while (one('[aria-busy=true]'));
                await new Promise(requestAnimationFrame);
                return {expression};
            }})()"
        );
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text of each visible element that matches.
    pub(super) fn texts(&mut self, selector: &str) -> Vec<String> {
        let visible = format!("all({selector:?}).filter((it) => it.checkVisibility())");
        serde_json::from_value(self.eval(&format!("{visible}.map((it) => it.textContent)")))
            .unwrap()
    }

    /// Presses the keys named in `keys`, which spaces separate.
    pub(super) fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            self.eval("null");
            let (text, code) = match key {
                "Enter" => ("\r", 13),
                "Tab" => ("", 9),
                "Backspace" => ("", 8),
                _ => (if key.len() == 1 { key } else { "" }, 0),
            };
            let down = json!({ "type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code });
            self.call("Input.dispatchKeyEvent", down);
            self.call("Input.dispatchKeyEvent", json!({ "type": "keyUp", "key": key }));
        }
    }

    /// The place in the window that lies `right` of the middle of an element.
    pub(super) fn place(&mut self, selector: &str, right: f64) -> [f64; 2] {
        let edges = self.eval(&format!("one({selector:?}).getBoundingClientRect().toJSON()"));
        let middle = |a, b| f64::midpoint(edges[a].as_f64().unwrap(), edges[b].as_f64().unwrap());
        [middle("left", "right") + right, middle("top", "bottom")]
    }

    pub(super) fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y]) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub(super) fn click(&mut self, selector: &str) {
        let place = self.place(selector, 0.0);
        self.drag(place, place);
    }

    /// The colour on the screen.
    pub(super) fn color_at(&mut self, [x, y]: [f64; 2]) -> [u8; 4] {
        use base64::prelude::{BASE64_STANDARD, Engine};

        self.eval("null");
        let shot = self.call("Page.captureScreenshot", json!({ "optimizeForSpeed": true }));
        let png = BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        let screen = lantern_compare::decode_rgba8(&png).unwrap();
        screen.pixels()[y as usize * screen.width as usize + x as usize]
    }

    /// The addresses that the page has asked for.
    pub(super) fn requests(&self) -> Vec<&str> {
        self.events("Network.requestWillBeSent")
            .filter_map(|it| it["request"]["url"].as_str())
            .collect()
    }

    /// Checks that the page has logged nothing, thrown nothing, and asked for nothing but files.
    pub(super) fn assert_quiet(&mut self) {
        self.eval("null");
        for method in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"] {
            assert_eq!(self.events(method).next(), None);
        }
        let requests = self.requests();
        assert!(!requests.is_empty(), "not even the page was seen to load");
        assert!(requests.iter().all(|url| url.starts_with("file://")), "{requests:?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // This closes the pipe first, upon which Chromium quits.
        self.process.wait().ok();
    }
}
