//! Phrases, patterns and conditions.

use sieva::Visibility;
use sieva::scan::{Report, Rules, Scanner, Verdict};

use crate::{document, engine};

crate::tests![
    a_phrase_is_found_however_it_is_disguised,
    look_alikes_are_not_matches,
    each_match_is_found_once_wherever_the_chunks_end,
    conditions_compare_by_type,
];

fn scan(rules: &str, page: &str) -> Report {
    let scanner = Scanner::new(&Rules::parse(rules).unwrap()).unwrap();
    scanner.scan(&engine(|options| options.exclude_hidden = true), document("a.html", page)).unwrap()
}

fn a_phrase_is_found_however_it_is_disguised() {
    let far_apart = format!("<pre>große{}Sache</pre>", " ".repeat(500_000));
    for page in [
        "GROSSE SACHE",
        "ｇｒｏßｅ　Ｓａｃｈｅ",
        "gro&shy;ße Sa\u{200B}che",
        "<p>gro<b lang=de>ß</b>e<p>Sache",
        "g r o ß e Sache",
        "große <i hidden>kleine</i> Sache",
        "<meta name=note content='große Sache'>",
        "<a href='/große Sache'>x</a>",
        &far_apart,
    ] {
        assert_eq!(scan("phrases = ['große Sache']", page).match_count, 1, "{page:.40}");
    }
    assert_eq!(scan("phrases = ['café']", "<p hidden>CAFE\u{301}").matches[0].visibility, Visibility::Hidden);
    assert_eq!(scan("phrases = ['機密情報']", "社内機密<br>情報です").verdict, Verdict::Match);
}

fn look_alikes_are_not_matches() {
    assert_eq!(
        scan("phrases = ['secret', 'cafe']\nwords = ['cat']", "sec retirement, café, concatenate").verdict,
        Verdict::Clean
    );
    assert_eq!(scan("phrases = ['cat']\nwords = ['cat']", "concatenate a cat").match_count, 3);
}

fn each_match_is_found_once_wherever_the_chunks_end() {
    let page: String =
        (0..30_000).map(|n| format!("é{} top secret 078-05-{:04} ", "x".repeat(n % 7), n % 10_000)).collect();
    let decoys: Vec<_> = (0..3000).map(|n| format!("'decoy {n}'")).collect();
    let report =
        scan(&format!("phrases = ['top secret', {}]\nregex = ['\\b\\d+-\\d\\d-\\d+']", decoys.join(",")), &page);
    assert_eq!((report.match_count, report.matches.len()), (60_000, 200));
}

fn conditions_compare_by_type() {
    let page =
        "<meta name=author content='Ann; Bo'><meta name=Build content=9><meta name=created content=2020-01-31T09:00Z>";
    for (condition, holds) in [
        ("System.Author=ann", true),
        ("System.Author!=Bo", false),
        ("System.Author~n", true),
        ("System.Title", false),
        ("build<10", true),
        ("System.Size>1000", false),
        ("System.Document.DateCreated=2020-01", true),
        ("System.Document.DateCreated>2020-01-31", false),
        ("content_type~html", true),
    ] {
        assert_eq!(scan(&format!("where = ['{condition}']"), page).verdict == Verdict::Match, holds, "{condition}");
    }
}
