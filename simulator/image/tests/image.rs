//! Hex images as people write them, symbols, and the listing.

use cpu0_image::{Image, Listing, Symbol, SymbolKind, Symbols};
use cpu0_isa::Endian;

fn runs(text: &[u8]) -> Vec<(u32, Vec<u8>)> {
    let image = Image::from_hex(text, Endian::Big).unwrap();
    image.segments.into_iter().map(|segment| (segment.address, segment.bytes)).collect()
}

#[test]
fn every_spelling_gives_the_same_bytes() {
    for text in [
        &b"36 00 0a fc\n"[..],
        b"\xef\xbb\xbf36\r\n00\r\n0A\r\nFC\x1a",
        b"/* 0:*/36 0 a f_c/* jmp caf\xe9 */ // the end",
        b"// old Mac\r36\t00\r0a fc",
        b"@2 0a fc @0 36 ff @1 00",
    ] {
        assert_eq!(runs(text), [(0, vec![0x36, 0, 0x0a, 0xfc])], "{}", text.escape_ascii());
    }
    assert_eq!(runs(b"01 @100 02"), [(0, vec![1]), (256, vec![2])]);
}

#[test]
fn a_wrong_image_is_told_its_place() {
    for (text, expected) in [
        ("00\n 3600000c", "2:2: `3600000c` is not one byte in hex, such as 3c"),
        ("00 xx", "1:4: `xx` is not one byte in hex, such as 3c"),
        ("00 /* open", "1:4: this comment is never closed"),
        ("@80000000 00", "1:1: `@80000000` is not an address in hex below 80000000"),
        ("@7fffffff 00 00", "1:14: this byte lies beyond address 7fffffff"),
        ("// nothing", "the image holds no bytes"),
    ] {
        assert_eq!(
            Image::from_hex(text.as_bytes(), Endian::Big).unwrap_err().to_string(),
            expected
        );
    }
}

#[test]
fn the_configuration_gives_the_byte_order() {
    let order = |text: &str| Image::endian_from_config(text.as_bytes()).ok();
    assert_eq!(order("1   /* 0: big endian, 1: little endian */"), Some(Endian::Little));
    assert_eq!([order("00\r\n"), order("2"), order("")], [Some(Endian::Big), None, None]);
}

#[test]
fn an_address_belongs_to_its_function_and_not_to_a_label_inside() {
    let symbol = |name: &str, address, size, kind| Symbol {
        name: name.into(),
        readable_name: None,
        address,
        size,
        kind,
        is_global: false,
    };
    let symbols = Symbols::new(vec![
        symbol("inner", 4, 0, SymbolKind::Label),
        symbol("sized", 0, 8, SymbolKind::Function),
        symbol("unsized", 16, 0, SymbolKind::Label),
        symbol("_end", 32, 0, SymbolKind::Label),
    ]);
    let located = [4, 8, 28, 32, 36]
        .map(|at| symbols.locate(at).map_or("-".into(), |place| place.to_string()));
    assert_eq!(located, ["sized+0x4", "-", "unsized+0xc", "_end", "-"]);
}

#[test]
fn the_listing_marks_leaders() {
    let words =
        [0x0920_0003, 0x0922_ffff, 0x3820_fff8, 0, 0x3b00_0100, 0, 0x3ce0_0000, 0, u32::MAX];
    let mut text = Vec::new();
    Listing::of_image(&Image::from_words(&words, Endian::Little)).write(&mut text, true).unwrap();
    let expected = "\
> 00000000  09200003  addiu $2, $zero, 3
> 00000004  0922ffff  addiu $2, $2, -1
  00000008  3820fff8  bne $2, $zero, -8          # 00000004
  0000000c  00000000  nop
> 00000010  3b000100  jsub 256                   # 00000114
  00000014  00000000  nop
  00000018  3ce00000  ret $lr
  0000001c  00000000  nop
  00000020  ffffffff  .word 0xffffffff
";
    assert_eq!(String::from_utf8(text).unwrap().split_once("at 0x0\n").unwrap().1, expected);
}
