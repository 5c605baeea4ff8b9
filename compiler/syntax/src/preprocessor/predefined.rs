//! The text that is read before the main file: the predefined macros, then `-D`, `-U` and `-include`.

use std::fmt::Write;

use crate::{MacroOption, Options, Standard};

/// The macros that no option changes.
const FIXED: &str = include_str!("predefined.h");

pub fn macros(options: &Options) -> String {
    let (date, time, weekday) = calendar(options.timestamp);
    let version = match options.standard {
        Standard::C89 => "",
        Standard::C99 => "199901L",
        Standard::C11 | Standard::Mixed => "201112L",
        Standard::C17 => "201710L",
        Standard::C23 => "202311L",
    };
    let is_c89 = options.standard == Standard::C89;
    let gnu_inline = options.gnu_inline.unwrap_or(is_c89);
    let chosen = [
        (true, "__DATE__", &*format!("\"{date}\"")),
        (true, "__TIME__", &format!("\"{time}\"")),
        (true, "__TIMESTAMP__", &format!("\"{weekday} {} {time} {}\"", &date[..6], &date[7..])),
        (true, "__VERSION__", concat!("\"cpu0cc ", env!("CARGO_PKG_VERSION"), "\"")),
        (true, "__STDC_HOSTED__", if options.freestanding { "0" } else { "1" }),
        (true, "__cpu0_isa_rev", if options.cpu032_i { "1" } else { "2" }),
        (!is_c89 && !options.assembler, "__STDC_VERSION__", version),
        (options.standard.has(Standard::C23), "__cpu0_c23__", "1"),
        (!gnu_inline, "__GNUC_STDC_INLINE__", "1"),
        (gnu_inline, "__GNUC_GNU_INLINE__", "1"),
        (options.strict, "__STRICT_ANSI__", "1"),
        (options.little_endian, "__CPU0EL__", "1"),
        (options.little_endian, "__LITTLE_ENDIAN__", "1"),
        (options.little_endian, "__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__"),
        (!options.little_endian, "__CPU0EB__", "1"),
        (!options.little_endian, "__BIG_ENDIAN__", "1"),
        (!options.little_endian, "__BYTE_ORDER__", "__ORDER_BIG_ENDIAN__"),
        (options.position_independent, "__PIC__", "2"),
        (options.position_independent, "__pic__", "2"),
        (options.optimize, "__OPTIMIZE__", "1"),
        (options.optimize_size, "__OPTIMIZE_SIZE__", "1"),
        (options.assembler, "__ASSEMBLER__", "1"),
    ];
    let mut text = FIXED.to_owned();
    describe_sized_integers(&mut text);
    for (_, name, value) in chosen.iter().filter(|entry| entry.0) {
        _ = writeln!(text, "#define {name} {value}");
    }
    text
}

/// `__INT8_TYPE__`, `__UINT_LEAST16_MAX__`, `__INT_FAST32_WIDTH__` and their kin, as in `<stdint.h>`.
fn describe_sized_integers(text: &mut String) {
    const TYPES: [(&str, [&str; 5]); 4] = [
        ("8 _LEAST8 _FAST8", ["8", "signed char", "char", "0x7f", "0xff"]),
        ("16 _LEAST16", ["16", "short", "short", "0x7fff", "0xffff"]),
        ("32 _LEAST32 _FAST16 _FAST32", ["32", "int", "int", "0x7fffffff", "0xffffffffU"]),
        (
            "64 _LEAST64 _FAST64",
            ["64", "long long", "long long", "0x7fffffffffffffffLL", "0xffffffffffffffffULL"],
        ),
    ];
    for (names, [width, signed, unsigned, signed_max, unsigned_max]) in TYPES {
        for name in names.split(' ') {
            _ = writeln!(
                text,
                "#define __INT{name}_TYPE__ {signed}\n\
                 #define __UINT{name}_TYPE__ unsigned {unsigned}\n\
                 #define __INT{name}_MAX__ {signed_max}\n\
                 #define __UINT{name}_MAX__ {unsigned_max}\n\
                 #define __INT{name}_WIDTH__ {width}"
            );
        }
    }
}

pub fn command_line(options: &Options) -> String {
    let mut text = String::new();
    for option in &options.macros {
        let line = match option {
            MacroOption::Define(definition) => {
                let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                format!("#define {name} {body}")
            }
            MacroOption::Undefine(name) => format!("#undef {name}"),
        };
        // The comment keeps a final backslash from joining two options.
        let line = line.split(['\n', '\r']).next().unwrap_or_default();
        let guard = if line.trim_end().ends_with('\\') { "/**/" } else { "" };
        _ = writeln!(text, "{line}{guard}");
    }
    for path in &options.forced_includes {
        _ = writeln!(text, "#include \"{}\"", path.display());
    }
    text
}

/// The date as `Jan  1 1970`, the time as `00:00:00`, and the day of the week.
fn calendar(timestamp: u64) -> (String, String, &'static str) {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    const END_OF_9999: u64 = 253_402_300_799;
    let timestamp = timestamp.min(END_OF_9999);
    let (mut days, seconds) = (timestamp / 86_400, timestamp % 86_400);
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(days % 7) as usize];
    let (mut year, mut month) = (1970, 0);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            break;
        }
        days -= length;
        (year, month) = if month == 11 { (year + 1, 0) } else { (year, month + 1) };
    }
    let date = format!("{} {:2} {year}", MONTHS[month], days + 1);
    (date, format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60), weekday)
}
