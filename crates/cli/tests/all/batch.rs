//! `text` and `extract`.

use std::io::Read;

use serde_json::json;
use sieva_testkit::zip;

use crate::Folder;

#[test]
fn records_come_in_order_with_parents_first() {
    let inner = zip([("c.txt", "deep ".repeat(100_000))]);
    let folder =
        Folder::with([("d/.hidden", b"dot".to_vec()), ("d/a.zip", zip([("in.zip", &inner[..]), ("b.txt", b"last")]))]);
    for jobs in ["1", "4"] {
        let run = folder.run(&["extract", "--jobs", jobs, "d", "d/.hidden"]);
        assert_eq!(run.column("inner"), json!([[], [], ["in.zip"], ["in.zip", "c.txt"], ["b.txt"], []]));
        assert_eq!(run.lines()[1]["text"], "in.zip\nb.txt\n");
        assert_eq!(run.lines()[3]["text"].as_str().unwrap().len(), 500_000);
        assert!(run.code == 0 && run.stderr.contains("3 files") && run.stderr.contains("6 ok"), "{}", run.stderr);
    }
}

#[test]
fn text_comes_from_paths_lists_and_standard_input() {
    let folder = Folder::with([("a.txt", "one"), ("b c.html", "<h1>two</h1>")]);
    assert_eq!(folder.run_with_input(&["text", "a.txt", "-"], "<html><p>piped").ok(), "one\npiped\n");
    assert_eq!(folder.run_with_input(&["text", "--files-from", "-"], "b c.html\r\n\r\na.txt").ok(), "two\none\n");
    assert_eq!(folder.run(&["text", "--markdown", "--no-isolation", "b c.html"]).ok(), "# two\n");
}

#[test]
fn a_bad_file_is_named_and_the_run_goes_on() {
    let folder =
        Folder::with([("d/empty.zip", &b""[..]), ("d/good.txt", b"fine"), ("e/unknown", b"\x01\x00\x02\x00\x00")]);
    let run = folder.run(&["extract", "missing", "d"]);
    assert_eq!((run.code, run.column("status")), (1, json!(["unreadable", "damaged", "ok"])));
    assert!(run.stderr.contains("empty.zip: damaged: the file is empty"), "{}", run.stderr);
    assert_eq!([folder.run(&["text", "e"]).code, folder.run(&["text", "e/unknown"]).code], [0, 1]);
    for wrong in [&["text"][..], &["text", "--timeout", "0", "d"], &["text", "--config", "missing", "d"]] {
        assert_eq!(folder.run(wrong).code, 2);
    }
}

#[cfg(unix)]
#[test]
fn special_files_loops_and_odd_names_get_records() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::with([("d/a.txt", "plain")]);
    folder.write(std::ffi::OsStr::from_bytes(b"d/b\xFF.txt"), "odd");
    std::os::unix::fs::symlink(".", folder.path("d/loop")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("d/pipe")).status().unwrap().success());
    let run = folder.run(&["extract", "d"]);
    assert_eq!(run.column("status"), json!(["ok", "ok", "unreadable", "unreadable"]));
    assert!(run.stderr.contains("loops back") && run.stderr.contains("not a regular file"));
    assert_eq!(folder.run(&["props", "d/pipe"]).code, 1);
}

#[test]
fn control_characters_never_come_out_raw() {
    let page = format!("<html><title>\x1B[2J\u{9B}\x7F</title>{}", "padding ".repeat(20));
    let folder = Folder::with([
        ("a.zip", zip([("\x1B]0;x.html", &page), ("\x1B.zip", &String::new())])),
        ("b.html", page.into()),
    ]);
    for command in
        [&["text"][..], &["text", "--markdown"], &["extract"], &["chunks"], &["chunks", "--json"], &["props"]]
    {
        for file in ["a.zip", "b.html"] {
            let run = folder.run(&[command, &[file]].concat());
            assert!(
                !run.stdout.is_empty() && !(run.stdout + &run.stderr).contains(['\x1B', '\u{9B}', '\x7F']),
                "{command:?}"
            );
        }
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with([("a.txt", "word ".repeat(1 << 20))]);
    let mut child = folder.command(&["text", "a.txt", "a.txt", "a.txt"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
}

#[test]
fn the_samples_read_as_they_were_written() {
    let text = |name: &str| {
        let sample = format!("{}/../../samples/{name}", env!("CARGO_MANIFEST_DIR"));
        Folder::with::<&str>([]).run(&["text", &sample]).ok().to_owned()
    };
    let slides = "The year in the orchard\nA mild spring and a dry autumn.\n\nWhat comes next\nTwelve rows of plums on the eastern slope.\n";
    assert_eq!(text("slides.pptx"), slides);
    assert!(text("budget.xlsx").contains("Crates\t1500\t7.5%\n"));
    assert!(
        ["report.docx", "report.pdf"].map(text).iter().all(|text| text.contains("Mend the roof of the cold store."))
    );
}

#[test]
fn each_listed_path_is_answered_before_the_next_is_given() {
    use std::io::{BufRead, BufReader, Write};
    let folder = Folder::with([("a.txt", "one")]);
    let mut child = folder.command(&["text", "--files-from", "-"]).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for _ in 0..5 {
        child.stdin.as_ref().unwrap().write_all(b"a.txt\n").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), "one");
    }
    assert!(child.wait().unwrap().success());
}
