//! Half-typed and scrambled flows, as an editor sends them: an error with a code, stubs, and never a panic.

use fastrand::Rng;
use preflow_build::__private::expand;
use proc_macro2::TokenStream;

const WHOLE: &str = r#"
    /// Uses everything.
    program all { state : Arc < App > , detect : look :: up }
    inputs { range : String = "x" , key : Option < Secret > , tags : Vec < Kind > = [ A , B ] , note : Option < V > }
    traits { t : bool , plan : Plan = Free }
    flags { x : bool = false , kind : Kind = Kind :: A , # [ schemars ( range ( min = 1 , max = 9 ) ) ] most : u8 = 2 }
    # [ derive ( Default ) ] # [ serde ( rename_all = "camelCase" ) ]
    struct V { ok : bool , # [ serde ( rename = "n" ) ] items : Vec < V > , map : HashMap < String , u8 > , dir : String }
    enum Kind { A , B }
    # [ serde ( tag = "is" ) ] enum Step { Go { to : Vec < V > , far : f32 } , Stop }
    extern enum Deal { Paid { seats : u32 , .. } , .. }
    extern struct Ticket { urgent : bool , .. }
    extern enum Plan { Free , .. }
    planner plan -> brief : V ;
    task a ( brief ) -> k : V { when : flags . x && ! ( traits . plan == Free || has ( key ) ) , edits , optional }
    task b ( k ? ) -> k : V { when : ! has ( k ) , run : blocking b :: < u8 > , retries : 2 , timeout : "1m" }
    repeat 3 until v . ok or continue when matches ! ( flags . kind , A | B ) {
        for i in k . items when ! k . items . is_empty ( ) { task c ( i , prev v ) -> j : Ticket { dir : i . dir , edits } }
        task d ( j ? , prev v ) -> v : V { after : [ editors ] , when : prev . v . ok || ! prev . v . ok }
    }
    repeat flags . most until has ( s ) && s == Stop or continue {
        task f ( rounds s ) -> s : Step { ask : "Where?" , optional , when : rounds . s . len ( ) < 4 }
        for t in s . to when s . far >= - 0.5 limit 2 { task g ( t ) { backoff : "2s" , when : matches ! ( t . dir , "a" | "b" ) } }
    }
    for u in tags in order { task h ( u , rounds s ) { when : range != "x" } }
    task e { seeded , confirm : "Go?" , after : [ editors - c , a ] , exclusive }
    task z ( v ? ) { sink , always }
    template receipt ( V ) { lenient }
"#;

fn words() -> Vec<&'static str> {
    WHOLE.lines().filter(|line| !line.contains("///")).flat_map(str::split_whitespace).collect()
}

/// Closes what is open and drops what closes nothing, as the compiler is only ever given whole groups.
fn balanced(words: &[&str]) -> String {
    let (mut text, mut open) = (Vec::new(), Vec::new());
    for &word in words {
        if let Some(kind) = ["(", "[", "{"].iter().position(|it| *it == word) {
            open.push([")", "]", "}"][kind]);
        } else if [")", "]", "}"].contains(&word) {
            text.extend(open.pop());
            continue;
        }
        text.push(word);
    }
    text.into_iter().chain(open.into_iter().rev()).collect::<Vec<_>>().join(" ")
}

/// The errors of a flow, having seen that it expands.
fn errors(words: &[&str]) -> Vec<String> {
    let text = balanced(words);
    let input: TokenStream = format!("preflow; {text}").parse().unwrap();
    let output = std::panic::catch_unwind(|| expand(input.clone()).to_string());
    let output = output.unwrap_or_else(|_| panic!("it panicked on: {text}"));
    let errors: Vec<_> = output
        .split("compile_error ! { \"")
        .skip(1)
        .map(|rest| rest.split("\" }").next().unwrap().to_owned())
        .collect();
    assert!(errors.iter().all(|error| error.starts_with("[F0")), "{errors:?} for: {text}");
    assert!(output.contains("pub static PROGRAM"), "no stub for: {text}");
    assert_eq!(output.contains("type __Broken"), !errors.is_empty(), "{text}");
    errors
}

#[test]
fn the_flow_that_is_mangled_builds() {
    assert_eq!(errors(&words()), [""; 0]);
}

#[test]
fn a_flow_cut_off_anywhere_is_an_error_or_a_flow() {
    let words = words();
    let refused = (0..words.len()).filter(|&end| !errors(&words[..end]).is_empty()).count();
    assert!(refused > words.len() / 2);
}

#[test]
fn one_missing_token_never_sets_off_a_cascade() {
    let words = words();
    let mut cascades = Vec::new();
    for missing in (0..words.len()).filter(|&at| !"([{}])".contains(words[at])) {
        let errors = errors(&[&words[..missing], &words[missing + 1..]].concat());
        cascades.extend(
            (errors.len() > 2)
                .then(|| (words[missing.saturating_sub(3)..=missing].join(" "), errors)),
        );
    }
    assert!(cascades.is_empty(), "{cascades:#?}");
}

#[test]
fn scrambled_flows_never_panic() {
    let words = words();
    for seed in 0..800 {
        let mut random = Rng::with_seed(seed);
        let mut scrambled = words.clone();
        for _ in 0..random.usize(1..=4) {
            let (at, other) = (random.usize(..scrambled.len()), words[random.usize(..words.len())]);
            let is_name = |word: &str| word.starts_with(char::is_alphabetic);
            match random.u8(..6) {
                0 => drop(scrambled.remove(at)),
                1 => scrambled.insert(at, other),
                2 => {
                    scrambled[at] =
                        ["r#type", "self", "_", "é", "0", "'a", "$", "99999999999", "\"\""]
                            [random.usize(..9)]
                }
                // A name for a name keeps the syntax, and so reaches the later stages.
                _ if is_name(scrambled[at]) == is_name(other) => scrambled[at] = other,
                _ => {}
            }
        }
        errors(&scrambled);
    }
}
