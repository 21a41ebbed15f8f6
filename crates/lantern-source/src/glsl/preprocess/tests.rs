//! Holds the preprocessor to glslang's.

use std::collections::BTreeMap;

use super::{Preprocessor, lex};
use crate::glsl::stage::Stage;
use crate::glsl::token::Tokens;
use crate::glsl::version::Version;
use crate::glsl::{fetch_glslang, glslang};
use crate::library::Library;
use crate::{File, Request};

fn ours(text: &str, version: Version) -> Result<String, String> {
    let request = Request { files: vec![File::new("a.frag", text)], ..Request::default() };
    let (mut library, none) = (Library::new(&request).unwrap(), BTreeMap::new());
    let (result, _) = Preprocessor::new(&mut library, version, &none, &none).run(&[0]);
    result.map(|it| it.tokens.spelled()).map_err(|problem| problem.message)
}

fn theirs(text: &str, version: Version) -> String {
    fetch_glslang(|line| eprintln!("{line}")).unwrap();
    let printed = glslang::preprocess(text, Stage::Fragment).unwrap();
    let mut lines = lex::lines(&printed, 0, version, &BTreeMap::new());
    lines.retain(|line| line.text(0) != "#");
    lines.concat().spelled()
}

const MACROS: &str = "
#define TWICE(x) ((x) + (x))
#define APPLY(f, x) f(x)
#define LATE TWICE
#define NONE()
#define SPACED (a) b
#define SELF SELF + 1
#define PING PONG
#define PONG PING
#define JOIN(a, b) a##b
#define EXPANDED(a, b) JOIN(a, b)
#define N 4
TWICE(TWICE(1)) APPLY(TWICE, (2, 3)) LATE(4) TWICE + NONE() SPACED SELF PING
JOIN(vec, N) EXPANDED(vec, N) JOIN(x, 1) TWICE
(
    5
)
#undef N
N 1.e-3 0xE+1 a+++b .5f c>>=d
#define N __LINE__
N
#line 70
__LINE__ __VERSION__ /* a
b */ __LINE__
";

const CONDITIONS: [&str; 12] = [
    "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "1 << 2 + 1 == 8",
    "(1 | 2 ^ 3 & 4) == 3",
    "~0 == -1 && !0 && !!5",
    "010 == 8 && 0x1F == 31",
    "2 < 1 == 0",
    "3 <= 2 || 2 >= 3 || 1 != 1",
    "defined N && defined(TWICE) && !defined ( GONE )",
    "TWICE(2) > 4",
    "1 || GONE",
    "defined(GL_ES) && __VERSION__ >= 300",
];

#[test]
fn it_gives_the_tokens_that_glslang_gives() {
    let arms = CONDITIONS.map(|it| format!("#if {it}\nyes\n#elif 1\nno\n#else\nnever\n#endif\n"));
    let text = format!("{MACROS}{}// a comment \\\nits_tail\nend\n", arms.concat());
    for version in [100, 150, 300, 330, 450].map(Version) {
        let text = version.directive() + &text;
        assert_eq!(ours(&text, version).unwrap(), theirs(&text, version), "{version:?}");
    }
}

#[test]
fn a_mistake_is_named() {
    let doubling = (0..40).map(|n| format!("#define A{n} A{0} A{0}\n", n + 1)).collect::<String>();
    let nested = format!("#define F(x) x\n{}{}", "F(".repeat(300), ")".repeat(300));
    for (text, words) in [
        ("#if 1", "no `#endif`"),
        ("#if 1\n#else\n#else\n#endif", "no `#if`"),
        ("#if 1 / 0\n#endif", "no value"),
        ("#if 1.5\n#endif", "no value"),
        ("#if defined(\n#endif", "needs a name"),
        ("#define", "needs a name"),
        ("#define F(1) x", "list of names"),
        ("#define F(a, b) a\nF(1)", "takes 2 arguments, not 1"),
        ("#define F(a) a\nF(1", "never closed"),
        ("#define A 1\n#define A 2", "another value"),
        ("#line x", "needs a number"),
        ("#import a", "no such directive"),
        ("#version 451", "no such version"),
        ("#error it's off", "#error it's off"),
        (&(doubling + "A0"), "too much text"),
        (&nested, "nest more than"),
    ] {
        let message = ours(text, Version::COMPILED).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
