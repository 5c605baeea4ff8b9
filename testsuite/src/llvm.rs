//! Random LLVM IR on integers of odd and great widths, halves and vectors.
//!
//! Each trial loads two constants, passes them to a function of a few instructions, and prints the
//! bytes of its result. No instruction can give poison or a NaN, so LLVM must print the same.

use crate::outline::Dice;

const WIDTHS: [u32; 19] =
    [3, 7, 8, 12, 16, 24, 32, 33, 48, 64, 65, 72, 96, 100, 127, 128, 129, 160, 256];

/// In a recipe, `T` is the type of `%a` and `%b`, `B` has an `i1` in each lane, `L` is the type of a
/// lane, `F` has floats and `R` has integers of another width. `#` is the width of `T`'s lanes, and
/// `{x}` has `x` in each lane. A `|` parts alternatives, and the result `%r` has the first type.
#[rustfmt::skip]
const RECIPES: [&str; 25] = [
    "T; %r = add|sub|mul|and|or|xor T %a, %b",
    "T; %n = urem T %b, {#}; %r = shl|lshr|ashr T %a, %n",
    "T; %r = shl|lshr|ashr T %a, {COUNT}",
    "T; %s = ashr T %b, {COUNT}; %o = or T %s, {1}; %d = and T %o, {-3}; %r = udiv|urem|sdiv|srem T %a, %d",
    "B; %r = icmp eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge T %a, %b",
    "T; %c = icmp slt T %a, %b; %f = freeze T %a; %r = select B %c, T %f, T %b",
    "R; %r = RESIZE T %a to R",
    "T; %s = lshr T %a, {COUNT}; %r = call T @llvm.ctpop|@llvm.bitreverse ( T %s)",
    "T; %s = shl|lshr T %a, {COUNT}; %r = call T @llvm.ctlz|@llvm.cttz|@llvm.abs ( T %s, i1 false)",
    "T; %r = call T @llvm.smin|@llvm.smax|@llvm.umin|@llvm.umax ( T %a, T %b)",
    "R; %r = call R @llvm.scmp|@llvm.ucmp ( T %a, T %b)",
    "T; %r = call T @llvm.sadd.sat|@llvm.uadd.sat|@llvm.ssub.sat|@llvm.usub.sat ( T %a, T %b)",
    "T; %r = call T @llvm.sshl.sat|@llvm.ushl.sat ( T %a, T {COUNT} )",
    "T; %n = xor T %a, %b; %r = call T @llvm.fshl|@llvm.fshr ( T %a, T %a|%b, T %n)",
    "B; %s = ashr T %b, {COUNT}; %p = call { T, B } CHECKED ( T %a, T %s); %r = extractvalue { T, B } %p, 1",
    "T; %p = call { T, B } CHECKED ( T %a, T %b); %r = extractvalue { T, B } %p, 0",
    "F; %s = ashr T %a, {COUNT}; %r = sitofp|uitofp T %s to F",
    "R; %s = ashr T %a, {COUNT}; %f = sitofp T %s to F; %r = call R @llvm.fptosi.sat|@llvm.fptoui.sat ( F %f)",
    "F; %s = ashr T %a, {NEARLY}; %f = sitofp T %s to F; %g = fdiv F %f, {7.0}; %r = fadd|fsub|fmul F %g, %f",
    "B; %f = sitofp T %a to F; %r = call B @llvm.is.fpclass ( F %f, i32 CLASSES )",
    "OTHER; %r = bitcast T %a to OTHER",
    "L; %r = call L REDUCE ( T %a)",
    "T; %r = shufflevector T %a, T %b, MASK",
    "L; %r = extractelement T %a, i32 %index|LANE",
    "T; %e = extractelement T %b, i32 LANE; %r = insertelement T %a, L %e, i32 %index|LANE",
];
/// How many at the end of that list need a vector.
const FOR_VECTORS: usize = 4;

const PRINTER: &str = r#"
@format = private constant [5 x i8] c"%02x\00"
@buffer = global [512 x i8] zeroinitializer, align 64
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
define void @print(i32 %size) noinline {
  br label %loop
loop:
  %offset = phi i32 [0, %0], [%next, %loop]
  %address = getelementptr i8, ptr @buffer, i32 %offset
  %byte = load i8, ptr %address
  %word = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %word)
  %next = add i32 %offset, 1
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}
"#;

/// A program that prints a line for each trial. It names no target, and LLVM 22 reads it.
pub fn program(seed: u64, trials: u32) -> String {
    let (mut random, mut text, mut main) = (Dice(seed), PRINTER.to_owned(), String::new());
    for number in 0..trials {
        text += &trial(&mut random, number);
        main += &format!("  call void @trial{number}()\n");
    }
    format!("{text}define i32 @main() {{\n{main}  ret i32 0\n}}\n")
}

/// A type of integers or floats: a vector, or without lanes a scalar.
#[derive(Clone, Copy)]
struct Shape {
    lanes: Option<u32>,
    bits: u32,
    is_float: bool,
}

impl Shape {
    fn name(self) -> String {
        let lane = match (self.is_float, self.bits) {
            (false, bits) => format!("i{bits}"),
            (_, 16) => "half".to_owned(),
            (_, 32) => "float".to_owned(),
            _ => "double".to_owned(),
        };
        self.lanes.map_or(lane.clone(), |count| format!("<{count} x {lane}>"))
    }

    fn total_bits(self) -> u32 {
        self.bits * self.lanes.unwrap_or(1)
    }

    fn constant(self, mut lane: impl FnMut() -> String) -> String {
        let Some(count) = self.lanes else { return lane() };
        let ty = Shape { lanes: None, ..self }.name();
        format!("<{}>", Vec::from_iter((0..count).map(|_| format!("{ty} {}", lane()))).join(", "))
    }
}

fn number(random: &mut Dice, bits: u32) -> String {
    let mut word = || if random.one_in(2) { random.number() } else { random.bits() } as u32;
    let top = word() >> (bits.next_multiple_of(32) - bits);
    (1..bits.div_ceil(32)).fold(format!("u0x{top:x}"), |text, _| format!("{text}{:08x}", word()))
}

fn trial(random: &mut Dice, id: u32) -> String {
    let choice = random.below(RECIPES.len());
    let is_vector = choice >= RECIPES.len() - FOR_VECTORS || random.one_in(3);
    let lanes = is_vector.then(|| random.pick(&[1, 2, 3, 4]));
    let bits = random.pick(&WIDTHS);
    let shape = Shape { lanes, bits, is_float: false };
    let (result, body) = follow(random, RECIPES[choice], shape);
    let [a, b] = [(); 2].map(|()| shape.constant(|| number(random, bits)));
    let (ty, result_type, index) =
        (shape.name(), result.name(), random.below(lanes.unwrap_or(1) as usize));
    let (width, bytes) = (result.total_bits(), result.total_bits().div_ceil(8));
    // What a store leaves in the rest of its last byte is open.
    let store = if width % 8 == 0 {
        format!("store {result_type} %r, ptr @buffer")
    } else {
        let whole = 8 * bytes;
        format!(
            "%n = bitcast {result_type} %r to i{width}
  %w = zext i{width} %n to i{whole}
  store i{whole} %w, ptr @buffer"
        )
    };
    // LLVM's back ends give up on these for wide integers, so `opt` must be able to fold them.
    let is_folded = [" F", "fshl"].iter().any(|word| RECIPES[choice].contains(word));
    let (inlining, first) = if is_folded { ("alwaysinline", &*a) } else { ("noinline", "%a") };
    format!(
        "@a{id} = global {ty} {a}
define internal {result_type} @compute{id}(i32 %index, {ty} %a, {ty} %b) {inlining} {{
  {body}
  ret {result_type} %r
}}
define void @trial{id}() noinline {{
  %a = load volatile {ty}, ptr @a{id}
  %r = call {result_type} @compute{id}(i32 {index}, {ty} {first}, {ty} {b})
  {store}
  call void @print(i32 {bytes})
  ret void
}}
"
    )
}

/// The type of a recipe's result, and its instructions.
fn follow(random: &mut Dice, recipe: &str, shape: Shape) -> (Shape, String) {
    let (bits, lanes, total) = (shape.bits, shape.lanes.unwrap_or(1), shape.total_bits());
    let other_width = random.pick(&Vec::from_iter(WIDTHS.into_iter().filter(|&it| it != bits)));
    let other_lanes = random.pick(&Vec::from_iter((1..=32).filter(|count| total % count == 0)));
    // LLVM's back ends get a bitcast between two vectors wrong if one has lanes of an odd width.
    let is_plain = [bits, total / other_lanes].iter().all(|it| matches!(it, 8 | 16 | 32 | 64));
    let other_lanes = (is_plain || shape.lanes.is_none()).then_some(other_lanes);
    let types = [
        ("T", shape),
        ("B", Shape { bits: 1, ..shape }),
        ("L", Shape { lanes: None, ..shape }),
        ("F", Shape { bits: random.pick(&[16, 32, 64]), is_float: true, ..shape }),
        ("R", Shape { bits: other_width, ..shape }),
        ("OTHER", Shape { lanes: other_lanes, bits: total / other_lanes.unwrap_or(1), ..shape }),
    ];
    let type_named = |name: &str| types.iter().find(|it| it.0 == name).map(|it| it.1);
    let mut expand = |word: &str| {
        let word = match word {
            "RESIZE" if types[4].1.bits < bits => "trunc",
            "RESIZE" => "zext|sext",
            word => word,
        };
        let word = random.pick(&Vec::from_iter(word.split('|')));
        let mut any = |all: &'static str| random.pick(&Vec::from_iter(all.split(' ')));
        match word {
            _ if let Some(ty) = type_named(word) => ty.name(),
            "CHECKED" => format!("@llvm.{}.with.overflow", any("sadd uadd ssub usub smul umul")),
            "REDUCE" => {
                format!("@llvm.vector.reduce.{}", any("add mul and or xor smin smax umin umax"))
            }
            "CLASSES" => random.below(1024).to_string(),
            "LANE" => random.below(lanes as usize).to_string(),
            "MASK" => {
                let mask = Shape { bits: 32, ..shape };
                format!(
                    "{} {}",
                    mask.name(),
                    mask.constant(|| random.below(2 * lanes as usize).to_string())
                )
            }
            "{COUNT}" => shape.constant(|| random.below(bits as usize).to_string()),
            "{NEARLY}" => shape.constant(|| bits.saturating_sub(8).to_string()),
            "{#}" => shape.constant(|| bits.to_string()),
            "{7.0}" => types[3].1.constant(|| "7.0".to_owned()),
            "{1}" | "{-3}" => shape.constant(|| word.trim_matches(['{', '}']).to_owned()),
            _ => word.to_owned(),
        }
    };
    let (result, instructions) = recipe.split_once("; ").expect("a recipe starts with a type");
    let words = instructions
        .replace(';', " \n ")
        .replace(',', " ,")
        .split(' ')
        .map(&mut expand)
        .collect::<Vec<_>>();
    (type_named(result).expect("it is one of these"), words.join(" "))
}
