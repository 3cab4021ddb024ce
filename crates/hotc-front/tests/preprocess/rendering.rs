//! What a diagnostic looks like.

use super::*;

#[test]
fn a_message_has_its_line_and_both_trails() {
    let header = "#define INNER(x) 1 / x\n#define OUTER INNER(0)\n#if OUTER\n#endif";
    let error = Setup::with_files(&[("a.h", header)]).reports("\n#include \"a.h\"", "division");
    let expected = "\
error: division by zero in a preprocessor expression
 --> a.h:3:5
  |
3 | #if OUTER
  |     ^^^^^
  |
  = note: included from main.c:2
note: expanded from macro 'OUTER'
 --> a.h:2:15
  |
2 | #define OUTER INNER(0)
  |               ^^^^^
note: expanded from macro 'INNER'
 --> a.h:1:20
  |
1 | #define INNER(x) 1 / x
  |                    ^";
    assert_eq!(error.to_string(), expected);
    assert!(error.render(true).contains('\x1b'));
}

#[test]
fn latin1_tabs_and_control_characters_are_shown_safely() {
    let error = reports(b"/*\xe9\x1b*/\t#oops\r\n", "#oops");
    let excerpt = error.excerpt.as_ref().unwrap();
    assert_eq!((&excerpt.line[..], &excerpt.line[excerpt.span.clone()]), ("/*é */\t#oops", "oops"));
    assert!(error.to_string().contains("main.c:1:9\n"));
}

#[test]
fn a_huge_line_is_cut_around_the_token() {
    let comment = format!("/*{}*/", "é".repeat(500_000));
    let text = reports(format!("{comment}#oops{comment}"), "#oops").to_string();
    assert!(
        text.contains("main.c:1:1000006\n") && text.contains("^^^^") && text.len() < 1000,
        "{text}"
    );
}

#[test]
fn reports_come_in_source_order_however_far_ahead_the_preprocessor_is() {
    let setup = Setup::with_files(&[("a.h", "#error second")]);
    let mut preprocessor = setup.preprocessor("a\n#include \"a.h\"\nb\n#error fourth");
    let tokens = all_tokens(&mut preprocessor);
    preprocessor.diagnostics.error(tokens[0].location, "first");
    preprocessor.diagnostics.permissive_error("name", tokens[1].location, "third");
    let messages: Vec<String> = preprocessor.finish().2.into_iter().map(|it| it.message).collect();
    assert_eq!(messages, ["first", "#error second", "third", "#error fourth"]);
}
