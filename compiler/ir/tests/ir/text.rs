use cpu0_ir::text::{parse, print_with_locations};

/// Also a file of format version 1, which every later release must read.
const EVERYTHING: &str = include_str!("everything.ir");

#[test]
fn every_form_prints_as_it_was_written() {
    assert_eq!(print_with_locations(&crate::module(EVERYTHING)), EVERYTHING);
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let mut saved = b"\xef\xbb\xbf; caf\xe9\r\n".to_vec();
    saved.extend(EVERYTHING.trim_end().replace('\n', " \r\n").replace("\n  ", "\n\t").bytes());
    assert_eq!(print_with_locations(&parse(saved).unwrap()), EVERYTHING);
}

#[test]
fn a_truncated_file_is_an_error() {
    let start = EVERYTHING.find("define").unwrap();
    for end in start + 1..EVERYTHING.len() - 1 {
        assert!(parse(&EVERYTHING[..end]).is_err(), "{}", &EVERYTHING[..end]);
    }
}

#[test]
fn errors_give_the_place_and_the_cause() {
    for (body, expected) in [
        ("ret i32 %x", "3:9: this value is never defined"),
        ("ret i32 %\"a;\\22\" ; \"", "3:9: this value is never defined"),
        ("ret i32 ?", "3:9: this character has no meaning here"),
        ("ret i32 % a", "3:9: a name must follow this sign"),
        ("asm \"nop () []", "3:5: this string does not end on its line"),
        ("asm \"\\4\" () []", "3:5: two hexadecimal digits must follow"),
        ("ret i64 %a", "3:9: this value is i32, not i64"),
        ("ret void", "3:1: in @f, at 'ret void': the returned type differs from the signature"),
        ("%x = add i8 300, 1", "3:13: expected a value of type i8, found '300'"),
        ("%x = plus i32 1, 1", "3:6: there is no instruction 'plus'"),
        ("%a = add i32 1, 1", "3:1: this value is defined twice"),
        ("call void @g()", "3:11: @g is not declared"),
        ("jump nowhere", "3:6: expected a label of this function, found 'nowhere'"),
        ("jump entry", "no branch may lead to the entry block"),
        (
            "%x = add i32 1, 1\nnext:\nret i32 0",
            "4:1: the block before this label lacks a terminator",
        ),
        ("%x = add i32 %x, 1\nret i32 %x", "an operand is used before it is defined"),
        ("%x = fadd i32 1, 1\nret i32 %x", "the operator does not apply to this type"),
        ("%x = zext i64 1 to i32\nret i32 %x", "this cast cannot convert between these types"),
        (
            "br true, a, b\na:\n%x = add i32 1, 1\njump b\nb:\nret i32 %x",
            "does not dominate this use",
        ),
        (
            "br true, a, b\na:\njump b\nb:\n%x = phi i32 [1, a]\nret i32 %x",
            "exactly one value for each predecessor",
        ),
        ("switch i32 %a, a [1: a, 1: a]\na:\nret i32 0", "two cases have the same value"),
    ] {
        let error =
            parse(format!("define i32 @f(i32 %a) {{\nentry:\n{body}\n}}")).unwrap_err().to_string();
        assert!(error.contains(expected), "{body}: {error}");
    }
    assert_eq!(
        parse("version 2").unwrap_err().to_string(),
        "1:9: expected format version 1, found '2'"
    );
}
