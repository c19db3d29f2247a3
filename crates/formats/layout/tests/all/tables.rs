use crate::{BOLD, Mark, PROSE, at, line, lines, outline, read, rows, styled};

/// Lines across at `ys` and down at `xs`.
fn grid(xs: &[i32], ys: &[i32]) -> Vec<Mark> {
    let across = ys.iter().map(|&y| line([xs[0], y, xs[xs.len() - 1], y]));
    across.chain(xs.iter().map(|&x| line([x, ys[0], x, ys[ys.len() - 1]]))).collect()
}

#[test]
fn a_ruled_table_keeps_empty_cells_and_wrapped_rows() {
    let text = [
        rows(&[55, 155, 255], 112, 20, &["Item|Debit|Credit", "Bolts|12.50|", "Refund of||30.00"]),
        vec![at(55, 164, "the fee")],
    ]
    .concat();
    let parts = [grid(&[50, 150, 250, 350], &[100, 120, 140, 172]), text];
    assert_eq!(
        outline(&parts),
        "table[|A1!:Item|B1!:Debit|C1!:Credit|A2:Bolts|B2:12.50|A3:Refund of the fee|C3:30.00]"
    );
    assert_eq!(read(vec![parts.concat()]).text, "Item\tDebit\tCredit\nBolts\t12.50\nRefund of the fee\t\t30.00\n");
}

#[test]
fn a_missing_edge_is_a_span() {
    let rules = [grid(&[50, 150, 350], &[100, 140, 160]), vec![line([150, 120, 350, 120]), line([250, 120, 250, 160])]]
        .concat();
    let text = [
        vec![at(55, 123, "Port"), at(235, 113, "Height")],
        rows(&[55, 155, 255], 133, 20, &["|High|Low", "Leith|5.6|0.8"]),
    ]
    .concat();
    assert_eq!(
        outline(&[rules, text]),
        "table[|A1!:{A1:A2}Port{B1:C1}|B1!:Height|B2!:High|C2!:Low|A3:Leith|B3:5.6|C3:0.8]"
    );
}

#[test]
fn white_space_alone_makes_a_table_between_paragraphs() {
    let table = rows(&[50, 200, 280], 160, 14, &["Port|High|Low", "Leith|5.6|0.8", "Wick||0.7", "Oban|4.0|0.7"]);
    let expected = "p[~ ~ to the end.] table[|A1!:Port|B1!:High|C1!:Low|A2:Leith|B2:5.6|C2:0.8|A3:Wick|C3:0.7|A4:Oban|B4:4.0|C4:0.7] p[~]";
    assert_eq!(outline(&[lines(50, 100, &[PROSE, PROSE, "to the end."]), table, lines(50, 250, &[PROSE])]), expected);
}

#[test]
fn a_ruled_band_of_several_records_is_several_rows() {
    let text = rows(&[55, 155], 113, 14, &["Port|High", "Leith|5.6", "Wick|3.5"]);
    assert_eq!(
        outline(&[grid(&[50, 150, 250], &[100, 117, 146]), text]),
        "table[|A1!:Port|B1!:High|A2:Leith|B2:5.6|A3:Wick|B3:3.5]"
    );
}

#[test]
fn a_box_that_rules_part_into_rows_is_a_table_of_one_column() {
    let text = rows(&[55], 113, 20, &["Ports", "Leith", "Wick", "Oban"]);
    let table = outline(&[grid(&[50, 250], &[100, 120, 140, 160, 180]), text.clone()]);
    assert_eq!(table, "table[|A1!:Ports|A2:Leith|A3:Wick|A4:Oban]");
    assert!(!outline(&[grid(&[50, 250], &[100, 120, 180]), text]).contains("table["));
}

#[test]
fn the_header_of_an_empty_form_has_cells_though_they_stand_close() {
    let header = vec![styled(55, 113, 10, BOLD, "Port of call"), styled(122, 113, 10, BOLD, "Height at noon")];
    let rules = vec![line([50, 100, 250, 100]), line([50, 170, 250, 170])];
    assert_eq!(
        outline(&[rules, header, rows(&[55], 129, 16, &["Leith", "Wick", "Oban"])]),
        "table[|A1!:Port of call|B1!:Height at noon|A2:Leith|A3:Wick|A4:Oban]"
    );
}

#[test]
fn contents_forms_frames_and_charts_are_no_tables() {
    let contents = rows(&[50, 400], 100, 14, &["Arrival|3", "Mooring|7", "Dues|12", "Leaving|20"]);
    let form = rows(&[50, 200], 100, 14, &["Name:|Ida", "Town:|Norwick", "Boat:|Tern", "Berth:|North"]);
    let frame = [grid(&[40, 320], &[80, 140]), lines(50, 100, &[PROSE, PROSE])].concat();
    let bars = (0..4).map(|bar| {
        Mark::Shade([100.0 + 60.0 * bar as f32, 180.0 - 20.0 * bar as f32, 130.0 + 60.0 * bar as f32, 200.0])
    });
    let values = (0..4).map(|bar| at(105 + 60 * bar, 176 - 20 * bar, "12"));
    let chart = [
        grid(&[80, 360], &[100, 125, 150, 175, 200]),
        bars.chain(values).collect(),
        lines(60, 104, &["40", "", "30", "", "20"]),
    ]
    .concat();
    let titles = [
        "Landings at the North|Landings at the South|Dues of all Ports",
        "Quay|Quay|Together",
        "By weight|By value|By year",
    ];
    for page in [contents, form.clone(), frame, chart, rows(&[50, 220, 390], 100, 14, &titles)] {
        let outline = outline(&[page]);
        assert!(!outline.contains("table["), "{outline}");
    }
    assert!(read(vec![form]).text.contains("Town: Norwick"));
}
