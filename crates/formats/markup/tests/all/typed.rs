use sieva_core::{Filter, Status, keys};
use sieva_markup::{LatexFilter, MarkdownFilter, NotebookFilter, RstFilter, SubtitlesFilter};
use sieva_testkit::{Harness, Outcome, extract};

/// Reads `source`, which chunks must keep as it is.
fn typed(filter: &dyn Filter, source: &str) -> Outcome {
    let outcome = extract(filter, source);
    assert_eq!(outcome.ok_text(), source.replace("\r\n", "\n"));
    Harness::new(filter).survives_damage(source);
    outcome
}

#[test]
fn latex_has_its_headings_lists_tables_notes_and_macros() {
    let source = r#"\documentclass{article}
\geometry{a4paper}\supervisor{Cy Roe}
\newcommand{\port}[1]{Port #1}
\title{On Tides}
\author{Ann M\"uller\thanks{Funded} \and Bo Lee \\ Harbour Office}
\begin{document}
\section{Ebb}\label{ebb}
\port{Ayr} is \textbf{deep}\footnote{At $x^2$.} % a remark
--- see \href{https://example.org}{this}, 5\%.

\begin{enumerate}
\item One \item Two
\end{enumerate}
\begin{tabular}{ll}
\multicolumn{2}{c}{Both} \\ \hline
a & b \\
\end{tabular}
\begin{verbatim}
50% {
\end{verbatim}
\end{document}
"#;
    let outcome = typed(&LatexFilter, source);
    let expected = "p[Cy Roe] h1[On Tides] p[Ann Müller{^1}\nBo Lee\nHarbour Office] note(1)[p[Funded]] h1[Ebb] \
        p[Port Ayr is <strong>deep</>{^2} — see <https://example.org>this</>, 5%.] note(2)[p[At {$x^2$}.]] \
        list[item(1.)[p[One]] item(2.)[p[Two]]] table[|A1:{A1:B1}Both|A2:a|B2:b] code[50% {]";
    assert_eq!(outcome.outline(), expected);
    assert_eq!((&*outcome.shown(keys::TITLE), &*outcome.shown(keys::AUTHOR)), ("On Tides", "Ann Müller; Bo Lee"));
}

#[test]
fn a_file_whose_body_is_never_begun_is_all_shown() {
    assert_eq!(extract(&LatexFilter, "\\documentclass[a4paper]{letter}\nebb").outline(), "p[ebb]");
}

#[test]
fn macros_that_call_each_other_end_and_stay_as_they_are_written() {
    let outcome = extract(&LatexFilter, r"\def\port{Ayr}\def\a{\a\a}\a\port x");
    assert_eq!(outcome.status, Status::Ok);
    assert!(outcome.outline().ends_with(r"\port x]"));
}

#[test]
fn latex_loses_nothing_that_is_printed() {
    for (source, expected) in [
        (r"\newcommand{\mail}{bo@example.org}\def\b{\@gobble}\mail\b", "p[bo@example.org]"),
        (r"\newtheorem{thm}{Theorem}[section]\begin{thm}[Fermat] None\end{thm}", "p[Fermat] p[None]"),
        (r"\begin{center}[Draft]\end{center}", "p[[Draft]]"),
        ("\\hypersetup{\n  % title={\n}ebb", "p[ebb]"),
        (r"\begin{tabular}{l}a\footnote{Low}", "table[|A1:a{^1}] note(1)[p[Low]]"),
    ] {
        assert_eq!(extract(&LatexFilter, source).outline(), expected);
    }
}

#[test]
fn a_phrase_that_only_macros_assemble_is_whole_in_the_stored_text() {
    let stored = |source| Harness::new(&LatexFilter).with(|harness| harness.request.include_stored = true).run(source);
    for source in [
        "\\newcommand{\\a}[2][low]{#1 ti#2}\n\n\\a{de}",
        "\\def\\a#1#2{#2 #1}\n% \\def\\a{}\n\n\\a{tide}{low}",
        r"\def\a(#1,#2){#2 #1}\a(tide,low)",
        r"\def\a{\b{ti}}\def\b#1#2{#1#2}low \a{de}",
        r"\def\a#1{\def\b##1{#1 ##1}}\a{low}\b{tide}",
        r"\gdef\a{ti}\let\b=\a\def\a{}low \b de",
        r"\makeatletter\def\my@a{tide}\def\a{\my@a}\makeatother low \a",
        r"\NewDocumentCommand{\a}{s O{low} m}{#2 #3}\a*{tide}",
        r"\newenvironment{a}[1]{#1 t}{de}\begin{a}{low}i\end{a}",
        r"\expandafter\def\csname a1\endcsname{tide}low \csname a1\endcsname",
        r"\def\a{tide}\href{https://example.org/a%20b}{low \a}",
        r#"low \char116 \symbol{"69}de"#,
        r"\def\a{tide}\verb|\def\a{}|ebb\footnote{low \a}",
    ] {
        assert!(stored(source).ok_text().contains("low tide"), "{source}: {:?}", stored(source).text);
    }
    for endless in [r"\def\a{\a}\a", r"\def\a#1{\a{#1#1}}\a{x}", r"\def\a{\a\a}\a"] {
        assert!(stored(endless).warned(sieva_core::WarningKind::Limit), "{endless}");
    }
}

#[test]
fn a_phrase_that_markup_parts_is_whole_in_the_stored_text() {
    let cases: [(&dyn Filter, &str); 10] = [
        (&LatexFilter, r"low \emph{tide}"),
        (&LatexFilter, "low % ebb\r\n\\href{https://example.org}{tide}"),
        (&LatexFilter, r"ebb\footnote{low \emph{tide}}"),
        (&LatexFilter, r"low ti\-de"),
        (&SubtitlesFilter, "1\n00:01,000 --> 00:02,000\n{\\an8}low\n<i>tide</i>\n"),
        (&MarkdownFilter, "low [t&#105;de](https://example.org)"),
        (&MarkdownFilter, "[low][1] <b>tide</b>"),
        (&MarkdownFilter, "<p>low <b>tide</b></p>"),
        (&RstFilter, "low t\\ :sub:`ide`"),
        (&RstFilter, "`low <https://example.org>` tide"),
    ];
    for (filter, source) in cases {
        let all = Harness::new(filter).with(|harness| harness.request.include_stored = true).run(source);
        assert!(all.ok_text().replace('`', "").contains("low tide"), "{:?}", all.text);
        assert!(!extract(filter, source).text.contains("low tide"));
    }
}

#[test]
fn a_script_in_markdown_is_stored_text_of_its_blocks() {
    let all = Harness::new(&MarkdownFilter).with(|harness| harness.request.include_stored = true);
    assert!(all.run("<script>ebb()</script>\n").outline().contains("ebb()"));
}

#[test]
fn restructured_text_has_its_replacements_and_captions() {
    let source = "|port| and |sea|\n\n.. |port| replace:: *Ayr* |port|\n\n.. code::\n   :caption: Depths\n\n   x\n";
    assert_eq!(extract(&RstFilter, source).outline(), "p[<emphasis>Ayr</> |port| and |sea|] caption[Depths] code[x]");
}

#[test]
fn restructured_text_has_its_titles_lists_directives_and_tables() {
    let source = "=====\nTides\n=====\n\nEbb\n---\n\nSee **this** and `that <https://example.org>`_ [1]_::\n\n    a = 1\n\n\
        #. one\n#. two\n\n.. code-block:: py\n   :linenos:\n\n   x\n\n.. a remark\n\n.. [1] Survey\n\n\
        +---+---+\n| a | b |\n+===+===+\n| 1 | 2 |\n+---+---+\n\n===  ===\nc    d\n===  ===\n\n\
        .. list-table::\n\n   * - e\n     - f\n";
    let expected = "h1[Tides] h2[Ebb] p[See <strong>this</> and <https://example.org>that</> {^1}:] code[a = 1] \
        list[item(1.)[p[one]] item(2.)[p[two]]] code(py)[x] note(1)[p[Survey]] table[|A1!:a|B1!:b|A2:1|B2:2] \
        table[|A1:c|B1:d] table[|A1:e|B1:f]";
    assert_eq!(typed(&RstFilter, source).outline(), expected);
    assert_eq!(typed(&RstFilter, &source.replace('\n', "\r\n")).outline(), expected);
}

#[test]
fn each_cue_is_a_paragraph() {
    let source =
        "WEBVTT\n\nNOTE draft\n\nfirst\n00:01.000 --> 00:02.000 line:0\n<v Ann>High <i>tide</i>\n&amp; 1 < 2\n";
    assert_eq!(
        typed(&SubtitlesFilter, source).outline(),
        "p[00:01.000 – 00:02.000\nAnn: High <emphasis>tide</> & 1 < 2]"
    );
}

const NOTEBOOK: &str = r##"{"cells": [
    {"cell_type": "markdown", "metadata": {"tags": ["draft"]}, "source": ["# Tides\n", "Caf\u00e9"]},
    {"cell_type": "code", "outputs": [
        {"name": "stdout", "output_type": "stream", "text": ["\u001b[31mhigh\u001b[0m"]},
        {"data": {"text/html": "<table><tr><td>a<td>b</table>", "text/plain": "frame"}}
    ], "source": "print(\"]\")"}
], "metadata": {"kernelspec": {"language": "python"}, "title": "Survey"}, "nbformat": 4}"##;

#[test]
fn half_a_surrogate_pair_costs_only_itself() {
    assert!(extract(&NotebookFilter, NOTEBOOK.replace("Caf", "\\ud83d Caf")).ok_text().contains(" Café"));
}

#[test]
fn a_notebook_gives_each_cell_before_its_outputs() {
    let outcome = extract(&NotebookFilter, NOTEBOOK);
    assert_eq!(outcome.outline(), "h1[Tides] p[Café] code(python)[print(\"]\")] code[high] table[|A1:a|B1:b]");
    assert_eq!(outcome.shown(keys::TITLE), "Survey");
    assert!(!outcome.ok_text().contains("draft"));
    let all = Harness::new(&NotebookFilter).with(|harness| harness.request.include_stored = true);
    assert!(["draft", "frame", "stdout", "kernelspec"].iter().all(|word| all.run(NOTEBOOK).ok_text().contains(word)));
    all.reports_cuts(NOTEBOOK);
}

#[test]
fn the_files_among_a_notebooks_outputs_are_documents_and_pictures() {
    let forms = r#""application/pdf": "JVBERi0=", "image/svg+xml": ["<svg/>"], "image/bmp": "Qk0=""#;
    let outcome = extract(&NotebookFilter, NOTEBOOK.replace(r#""text/plain": "frame""#, forms));
    assert_eq!(outcome.embedded.len(), 2);
    assert!(outcome.shown(keys::HOLDS).contains("pictures"));
}
