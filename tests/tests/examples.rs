//! The examples, run as a person would run them.

use std::io::Write;
use std::process::{Command, Stdio};

/// What an example printed to both streams, and whether it succeeded.
fn run(
    example: &str,
    arguments: &[&str],
    environment: &[(&str, &str)],
    input: &str,
) -> (String, bool) {
    let mut command = Command::new(env!("CARGO"));
    command
        .args(["run", "--quiet", "--example", example, "--"])
        .args(arguments)
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    let mut child = command
        .envs(environment.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.success())
}

fn file(name: &str, content: impl AsRef<[u8]>) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, content).unwrap();
    path
}

/// The text as Windows editors save it.
fn as_saved(text: &str) -> [Vec<u8>; 3] {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into(), crlf.into()]
}

#[test]
fn tour() {
    #[allow(dead_code)]
    struct P {
        a: i32,
        b: &'static str,
        c: f64,
        at: [i32; 2],
        note: String,
    }
    use std::mem::offset_of;
    let not_exported = "field `note` of `tour::P` is not exported, so it can only be read; \
                        its author can export it with `pub` or `#[reflect(export)]`";
    let expected = format!(
        "1. Set a field through a pointer
Box<tour::Student>
tour::Student
tour::Student{{name:\"66\", age:0}}

2. Write a printer
{{a:1 b:hi c:2.5 at:{{x:3 y:4}} note:secret}}
{{a:1 b:hi c:2.5 at:{{x:3 y:4}} note:secret}}

3. List the fields
a    i32         offset {:<2} exported true
b    &str        offset {:<2} exported true
c    f64         offset {:<2} exported true
at   tour::Point offset {:<2} exported true
note String      offset {:<2} exported false

4. An unexported field is read, and never taken or set
secret
`interface` on `String`: {not_exported}
`set_string` on `String`: {not_exported}
`elem` on `tour::P`: found kind struct, wanted a pointer, an option or an interface
",
        offset_of!(P, a),
        offset_of!(P, b),
        offset_of!(P, c),
        offset_of!(P, at),
        offset_of!(P, note),
    );
    assert_eq!(run("tour", &[], &[], ""), (expected, true));
}

#[test]
fn gallery_has_colour_only_when_asked() {
    let colored = |environment| run("gallery", &[], environment, "").0.contains('\x1b');
    assert_eq!(
        [
            colored(&[]),
            colored(&[("CLICOLOR_FORCE", "1")]),
            colored(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
        ],
        [false, true, false]
    );
    let (plain, _) = run("gallery", &[], &[], "");
    assert!(plain.contains("] before.limits.len() = 2\n") && !plain.contains("hunter2"), "{plain}");
}

#[test]
fn console() {
    let session = [
        ("call accounts[0].deposit 5", "105"),
        ("get by_name[\"Ada\"]", "Account { owner: \"Ada\", balance: 105 }"),
        ("set accounts[1].owner 'Alan T'", "\"Alan T\""),
        ("  call by_name[\"Alan\"].greet \"Good day\"", "\"Good day, Alan T\""),
        ("call total", "125"),
        (
            "type accounts[0]",
            "console::Account\n  pub owner: String\n  balance: i64\n  fn deposit(amount: u32) -> i64",
        ),
        ("set accounts[0].balance 9", "is not exported"),
        ("call accounts[0].deposit -1", "-1 does not fit u32"),
        ("get acounts", "did you mean `accounts`?"),
        ("quit", "the commands are"),
    ];
    let (output, succeeded) = run("console", &[], &[], &session.map(|(line, _)| line).join("\r\n"));
    let rest =
        session.iter().try_fold(&*output, |rest, (_, answer)| Some(rest.split_once(answer)?.1));
    assert!(succeeded && rest.is_some(), "{output}");
}

#[test]
fn config_layers_its_sources_and_hides_secrets() {
    let toml = "log = \"Debug\"\n\n[database]\nurl = \"from file\"\npassword = \"hunter2\"\n";
    let json = "{\"log\": \"Debug\",\n\"database\": {\"url\": \"from file\", \"password\": \"hunter2\"}}\n";
    let configure = |path: &str| {
        run(
            "config",
            &[path, "--set", "servers[0].port=443", "--set=log=error"],
            &[("APP_LOG", "Info"), ("APP_DB_URL", "from env")],
            "",
        )
    };
    let clean = configure(&file("clean.toml", toml));
    insta::assert_snapshot!(clean.0);
    for (name, text) in [("saved.toml", toml), ("saved.JSON", json)] {
        as_saved(text)
            .into_iter()
            .for_each(|saved| assert_eq!(configure(&file(name, saved)), clean));
    }
    assert_eq!(run("config", &[], &[("APP_LOG", "")], ""), run("config", &[], &[], ""));
    insta::assert_snapshot!("config_help", run("config", &["--help"], &[], "").0);
}

#[test]
fn config_names_the_cause_of_bad_input() {
    let port = "[[servers]]\nhost = 'a'\nport = 70000";
    let cases: [(&[&str], &str); 11] = [
        (&["--set", "database.password", "hunter2"], "takes PATH=VALUE"),
        (&["--set", "database.password=a", "hunter2"], "needs `--set`"),
        (&[&file("port.toml", port)], "line 3: servers[0].port: 70000 does not fit u16"),
        (
            &[&file("typo.json", r#"{"databse": {}}"#)],
            "unknown key `databse`; did you mean `database`?",
        ),
        (&[&file("broken.toml", "\n[database]\npassword = \"hunter2")], "line 3: "),
        (
            &[&file("secret.toml", "database = { password = ['hunter2'] }")],
            "database.password: the hidden value",
        ),
        (&[&file("latin1.toml", b"log = '\xe9'")], "it is not UTF-8"),
        (&["--set", "log=Loud"], "no variant `Loud`; there is `Error`, `Info`, `Debug`"),
        (&["--set", "log"], "takes PATH=VALUE"),
        (&["database.password=hunter2"], "needs `--set`"),
        (&["--sett=database.password=hunter2"], "unexpected argument"),
    ];
    for (arguments, cause) in cases {
        let (output, succeeded) = run("config", arguments, &[], "");
        assert!(!succeeded && output.contains(cause) && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn validate() {
    let validate = |content: &[u8]| run("validate", &[&file("team.json", content)], &[], "");
    let good = "{\"name\": \"a\",\n\"members\": [{\"name\": \"é\", \"age\": 18}]}\n";
    as_saved(good).iter().for_each(|saved| assert_eq!(validate(saved), ("valid\n".into(), true)));
    let bad = br#"{"name": "", "members": [{"name": "b", "age": 30}, {"name": "c", "age": 17, "email": "none"}]}"#;
    let report = "name: breaks `required`\nmembers[1].age: breaks `min=18`\nmembers[1].email: breaks `contains=@`\n";
    assert_eq!(validate(bad), (report.into(), false));
    assert_eq!(
        validate(br#"{"name": "a"}"#),
        ("error: the key `members` is missing\n".into(), false)
    );
}

#[test]
fn template() {
    let render = |text: &str| run("template", &[&file("page.txt", text)], &[], "");
    let (sample, succeeded) = run("template", &[], &[], "");
    assert!(succeeded, "{sample}");
    insta::assert_snapshot!(sample);
    let pages = [
        ("{{.first.total}} {{.first.discounted 50}} {{.first.discounted .rebate}}", "9 4.5 8.1"),
        ("{{range .items}}[{{.name}}{{if .note}}!{{else}}.{{end}}]{{end}}", "[Tea!][Cup.]"),
        ("{{.customer.greet \"Good day}}\"}}", "Good day}}, Ada"),
        (
            "{{.customer}} {{.customer.card}} {{.customer.card[0]}}",
            "{Ada <redacted>} <redacted> <redacted>",
        ),
        ("100% %d {x}", "100% %d {x}"),
    ];
    for (page, text) in pages {
        assert_eq!(render(page), (text.into(), true));
    }
    let mistakes = [
        ("\n{{.custmer}}", "line 2: "),
        ("{{.custmer}}", "did you mean `customer`?"),
        ("{{.first.discounted 300}}", "300 does not fit u8"),
        ("{{if .customer.card}}x{{end}}", "is `redact`"),
        ("{{.customer.greet .customer.card}}", "is `redact`"),
        ("{{.margin}}", "is not exported"),
        ("{{range .items}}", "has no `{{end}}`"),
    ];
    for (page, cause) in mistakes {
        let (output, succeeded) = render(page);
        assert!(!succeeded && output.contains(cause) && !output.contains("4111"), "{output}");
    }
}

#[test]
fn scene() {
    let text = std::fs::read_to_string("../examples/scene.json").unwrap();
    let session = [
        ("set shapes[0].radius 2", "shapes[0].radius: 1.0 -> 2.0"),
        ("add Rectangle {\"width\": 1, \"height\": 1}", "shapes[2]: added Rectangle"),
        ("remove 1", "shapes[1]: removed Rectangle"),
        ("set shapes[0].radius wide", "is not a valid f64"),
        ("add Cricle {}", "did you mean `Circle`?"),
        ("undo", "shapes[1]: added Rectangle"),
        ("undo", "shapes[2]: removed Rectangle"),
        ("redo", "shapes[2]: added Rectangle"),
        ("set notes.by Ada", "notes[\"by\"]: added \"Ada\""),
        ("redo", "nothing to redo"),
        ("save", "saved"),
    ];
    for saved in as_saved(&text) {
        let path = file("scene.json", saved);
        let (output, succeeded) =
            run("scene", &[&path], &[], &session.map(|(line, _)| line).join("\r\n"));
        let rest =
            session.iter().try_fold(&*output, |rest, (_, answer)| Some(rest.split_once(answer)?.1));
        assert!(succeeded && rest.is_some(), "{output}");
        let shapes = serde_json::json!([
            {"Circle": {"radius": 2.0}},
            {"Rectangle": {"width": 2.0, "height": 3.5}},
            {"Rectangle": {"width": 1.0, "height": 1.0}},
        ]);
        let saved: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert_eq!(
            saved,
            serde_json::json!({"name": "Café", "shapes": shapes, "notes": {"by": "Ada"}})
        );
    }
}

#[test]
fn rpc() {
    let session = [
        (
            r#"{"call": "Order.new", "args": ["ada"], "keep": "o"}"#,
            r#"{"result":{"customer":"ada","lines":[]}}"#,
        ),
        (r#"{"call": "o.add", "args": ["tea", 3, "green"]}"#, r#"{"result":1}"#),
        (r#"{"call": "o.customer"}"#, r#"{"result":"ada"}"#),
        (r#"{"call": "Order.new", "args": [" "]}"#, r#"{"error":"an order needs a customer"}"#),
        (r#"{"call": "Ordr.new"}"#, "did you mean `Order`?"),
        (r#"{"call": "o.ad"}"#, "did you mean `add`?"),
        (r#"{"call": "o.add", "args": ["tea", -3, null]}"#, "`count: u32`: "),
        (r#"{"call": "o.close", "args": [1]}"#, "1 arguments do not fit"),
        (r#"{"call": "o.customer", "keep": "c"}"#, "cannot be kept"),
        ("nonsense", r#"{"error":"expected"#),
        (r#"{"call": "o.close"}"#, r#"{"result":{"customer":"ada","items":3}}"#),
        (r#"{"call": "o.close"}"#, "no such object"),
    ];
    let input = format!("\u{feff}{}\r\n\r\n", session.map(|step| step.0).join("\r\n"));
    let (output, succeeded) = run("rpc", &[], &[], &input);
    assert!(succeeded && output.lines().count() == session.len(), "{output}");
    for (line, (_, expected)) in output.lines().zip(session) {
        assert!(line.contains(expected), "{line} lacks {expected}");
    }
}
