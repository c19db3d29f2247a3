use sieva_core::{Bounds, Step};
use sieva_layout::Style;

use crate::{BOLD, MONO, Mark, PROSE, at, lines, outline, read, styled};

#[test]
fn a_word_that_is_drawn_late_stays_in_its_sentence() {
    assert_eq!(
        outline(&[vec![
            at(50, 100, "The fee is"),
            at(125, 100, "refundable."),
            at(50, 300, "Later"),
            at(105, 100, "not")
        ]]),
        "p[The fee is not refundable.] p[Later]"
    );
}

#[test]
fn columns_are_read_down_and_a_paragraph_goes_on_in_the_next() {
    let title = vec![styled(150, 60, 20, BOLD, "Notes from the harbour")];
    let left = [lines(50, 100, &[PROSE, PROSE, "to the end."]), lines(50, 148, &[PROSE, PROSE, PROSE])].concat();
    let right = [lines(320, 100, &[PROSE, PROSE, "and so back."]), lines(320, 148, &["Then it turns."])].concat();
    let expected = "h1[Notes from the harbour] p[~ ~ to the end.] p[~ ~ ~ ~ ~ and so back.] p[Then it turns.]";
    assert_eq!(outline(&[left, right, title]), expected);
}

#[test]
fn headings_rank_by_size_and_number_and_captions_are_none() {
    let body = |y| lines(50, y, &[PROSE, PROSE, "to the end."]);
    let heading = |y, size, text| vec![styled(50, y, size, BOLD, text)];
    let parts = [
        heading(100, 18, "Tides"),
        body(124),
        heading(180, 10, "1 Springs"),
        body(198),
        heading(250, 10, "1.1 Range"),
        body(268),
        heading(320, 10, "Figure 2: Heights"),
        body(344),
    ];
    let paragraph = "p[~ ~ to the end.]";
    assert_eq!(
        outline(&parts),
        "h1[Tides] P h2[1 Springs] P h3[1.1 Range] P caption[<strong>Figure 2: Heights</>] P".replace('P', paragraph)
    );
}

#[test]
fn lists_nest_by_their_indents_and_a_lone_number_is_no_item() {
    let list = vec![
        at(50, 100, "1."),
        at(75, 100, "Cast off"),
        at(75, 112, "•"),
        at(90, 112, "bow first"),
        at(50, 124, "2. Raise the main"),
    ];
    assert_eq!(outline(&[list]), "list[item(1.)[p[Cast off] list[item(•)[p[bow first]]]] item(2.)[p[Raise the main]]]");
    assert_eq!(outline(&[lines(50, 100, &["3. May was wet."])]), "p[3. May was wet.]");
}

#[test]
fn a_footnote_is_tied_to_its_mark_which_plain_text_raises() {
    let small = |x, y, text| styled(x, y, 6, Style::default(), text);
    let body = [lines(50, 100, &[PROSE, PROSE, "It cost 470"]), vec![small(105, 120, "2")]].concat();
    let outcome = read(vec![[body, vec![styled(50, 700, 8, Style::default(), "2 Before the tax.")]].concat()]);
    assert_eq!(outcome.outline().replace(PROSE, "~"), "p[~ ~ It cost 470{^1-2}] note(1-2)[p[Before the tax.]]");
    assert!(outcome.text.contains("470²\n\n2 Before"), "{}", outcome.text);
}

#[test]
fn numbered_notes_under_a_rule_follow_both_columns_though_no_mark_is_raised() {
    let left = lines(40, 600, &[PROSE, PROSE, PROSE]);
    let right = lines(320, 600, &[PROSE, PROSE, "to the end.25"]);
    let note = vec![crate::line([40, 660, 100, 660]), styled(40, 675, 8, Style::default(), "25 Before the tax.")];
    let text = read(vec![[left, note, right].concat()]).text;
    assert!(text.trim_end().ends_with("to the end.25\n\n25 Before the tax."), "{text}");
}

#[test]
fn a_latin_line_around_a_hebrew_word_is_read_from_the_left_on_a_hebrew_page() {
    let latin = vec![at(50, 150, "The"), at(70, 150, "אבגדה"), at(100, 150, "fox")];
    let text = read(vec![[vec![at(50, 100, "אבגדה וזחטי כלמנס עפצקר")], latin].concat()]).text;
    assert!(text.contains("The אבגדה fox"), "{text}");
}

#[test]
fn code_keeps_its_indentation() {
    let code = vec![styled(50, 150, 10, MONO, "if late:"), styled(70, 162, 10, MONO, "wait()")];
    assert_eq!(
        outline(&[lines(50, 100, &[PROSE, PROSE, "like this:"]), code]),
        "p[~ ~ like this:] code[if late:\n    wait()]"
    );
}

#[test]
fn a_drop_cap_joins_its_word() {
    let beside =
        lines(70, 100, &["hen the ferry left the quay at noon and the", "tide ran out over the flats by the old mill"]);
    let outline =
        outline(&[vec![styled(50, 112, 30, Style::default(), "W")], beside, lines(50, 124, &["we went home."])]);
    assert!(outline.starts_with("p[When the ferry") && outline.ends_with("mill we went home.]"), "{outline}");
}

#[test]
fn a_hyphen_stays_where_it_belongs_to_the_word() {
    let join = |first, second| read(vec![lines(50, 100, &[first, second])]).text.trim_end().to_owned();
    assert_eq!(join("a third-", "party claim"), "a third-party claim");
    assert_eq!(join("a long-", "er wait"), "a longer wait");
    assert_eq!(join("see www.example.org/annual-", "report now"), "see www.example.org/annual-report now");
    assert_eq!(join("paid 700.00-", "03.05. due"), "paid 700.00-\n03.05. due");
    assert_eq!(join("de aan-", "en afvoer"), "de aan-\nen afvoer");
}

#[test]
fn a_link_lies_on_its_words_and_every_block_has_its_box() {
    let outcome = read(vec![vec![
        at(50, 100, "See the tables now"),
        Mark::Link([69.0, 90.0, 121.0, 103.0], "https://example.org/"),
    ]]);
    assert_eq!(outcome.outline(), "p[See <https://example.org/>the tables </>now]");
    assert!(outcome.steps.contains(&Step::Bounds(Bounds { left: 50.0, top: 92.0, right: 140.0, bottom: 102.0 })));
}

#[test]
fn ideographs_that_are_stacked_one_by_one_make_vertical_lines() {
    let column = |x: i32, text: &str| {
        (0..).zip(text.chars()).map(|(row, glyph)| at(x, 100 + 10 * row, &glyph.to_string())).collect::<Vec<_>>()
    };
    assert_eq!(
        read(vec![[column(500, "春の朝に歩く"), column(482, "風は冷たい")].concat()])
            .text
            .split_whitespace()
            .collect::<Vec<_>>(),
        ["春の朝に歩く", "風は冷たい"]
    );
}
