//! Prints what each published crate parses, with std's derive and with ours, and times both. The
//! `published` part of the benchmarks builds it.

use std::fmt::{Debug, Write};
use std::hint::black_box;
use std::time::Instant;

const PATTERNS: [&str; 3] = [
    r"^(?P<user>[\w.+-]+)@(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)*)\.(com|org|net|io)$",
    r"(?i)\b(GET|POST|PUT|DELETE) /[^\s?]*(\?\S+)? HTTP/1\.[01]\r?\n",
    r"([0-9]{4})-(0[1-9]|1[0-2])-([0-3][0-9])T([01][0-9]|2[0-3])(:[0-5][0-9]){2}(\.[0-9]+)?(Z|[+-][0-9:]{5})",
];

const SQL: &str = "
    CREATE TABLE orders (id BIGINT PRIMARY KEY, buyer INT NOT NULL REFERENCES people (id), total DECIMAL(9, 2));
    INSERT INTO orders (id, buyer, total) VALUES (1, 7, 19.99), (2, 8, 250.00);
    SELECT p.name, count(*) AS n, sum(o.total) FROM people p LEFT JOIN orders o ON o.buyer = p.id
        WHERE p.city IN ('Oslo', 'Lima') AND o.total BETWEEN 10 AND 500 GROUP BY p.name HAVING count(*) > 2
        ORDER BY n DESC LIMIT 20;
    UPDATE people SET score = CASE WHEN score < 0 THEN 0 ELSE score + 1 END WHERE id = (SELECT max(buyer) FROM orders);";

const CSS: &str = "@media (min-width: 40em) { nav > a:hover, .card[data-open='1'] { color: #1a2b3c; margin: 0 auto 1.5rem;
    background: url(tile.png) rgba(0, 0, 0, 50%); font: 600 14px/1.4 'Inter', sans-serif !important } }";

const GRAPHQL: &str = r#"query Orders($buyer: ID!, $first: Int = 20) { person(id: $buyer) { name ...Address
    orders(first: $first, filter: {state: PAID, tags: ["gift", "sale"]}) @include(if: true) { id total lines { sku count } } } }
    fragment Address on Person { city street }"#;

const C: &str = "typedef struct node { int key; struct node *next; } node;
    static node *find(node *at, const int key) { for (int n = 0; at && n < 100; n++, at = at->next)
        if (at->key == key * 2 + 1) return at; return 0; }";

const YAML: &str = "name: shop\nreplicas: 3\ncontainers:\n  - image: shop:1.4\n    ports: [80, 443]\n    \
    limits: {cpu: 0.5, memory: 256Mi}\n  - image: cache:7\n    readonly: true\n    volume: ~\n";

const FLUENT: &str = "# The basket\nitems = { $count ->\n    [one] One item for { $name }\n   *[other] { NUMBER($count) } items\n}\n\
    login = Sign in\n    .title = Welcome to { -brand }\n-brand = The Shop\n";

const HCL: &str = "service \"shop\" {\n  replicas = var.large ? 6 : 2\n  ports = [80, 443]\n  \
    labels = { tier = \"web\", owner = lower(var.team) }\n  limits {\n    cpu = 0.5 * 2\n  }\n}\n";

const OUTLINE: &str =
    "M12 2.5C6.48 2.5 2 6.98 2 12.5s4.48 10 10 10h3.25v-1.5l-2.1-4.2A7 7 0 0 1 5 9.75Q9 3 12 2.5z";

const JSON: &str = include_str!("../../examples/scene.json");
const MARKDOWN: &str = include_str!("../../docs/guide.md");
const TOML: &str = include_str!("../../reflect-core/Cargo.toml");
const XML: &str = include_str!("../../docs/speed.svg");

/// Declares one row for each value, made once by the published crate and once by its swapped copy.
macro_rules! rows {
    ($($name:literal, $published:ident, $swapped:ident, $value:expr;)*) => {
        [$(($name, [
            { use $published as this; Box::new($value) as Box<dyn Debug> },
            { use $swapped as this; Box::new($value) as Box<dyn Debug> },
        ])),*]
    };
}

fn main() {
    let rows = rows! {
        "cssparser, tokens", cssparser, cssparser_swapped, {
            fn flatten<'i>(parser: &mut this::Parser<'i>, tokens: &mut Vec<this::Token<'i>>) {
                use this::Token::*;
                while let Ok(token) = parser.next().cloned() {
                    tokens.push(token.clone());
                    if let Function(_) | CurlyBracketBlock | ParenthesisBlock | SquareBracketBlock = token {
                        _ = parser.parse_nested_block::<_, _, ()>(|inner| Ok(flatten(inner, tokens)));
                    }
                }
            }
            let mut tokens = Vec::new();
            flatten(&mut this::Parser::new(CSS), &mut tokens);
            tokens
        };
        "fluent-syntax, messages", fluent_syntax, fluent_syntax_swapped, this::parser::parse(FLUENT).unwrap();
        "graphql-parser, a query", graphql_parser, graphql_parser_swapped, this::parse_query::<String>(GRAPHQL).unwrap();
        "hcl-rs, a body", hcl, hcl_swapped, this::parse(HCL).unwrap();
        "jsonc-parser, a tree", jsonc_parser, jsonc_parser_swapped,
            this::parse_to_ast(JSON, &Default::default(), &Default::default()).unwrap().value;
        "lang-c, a function", lang_c, lang_c_swapped,
            this::driver::parse_preprocessed(&this::driver::Config::with_gcc(), C.into()).unwrap().unit;
        "markdown, a tree", markdown, markdown_swapped, this::to_mdast(MARKDOWN, &this::ParseOptions::gfm()).unwrap();
        "pulldown-cmark, events", pulldown_cmark, pulldown_cmark_swapped,
            this::Parser::new_ext(MARKDOWN, this::Options::all()).collect::<Vec<_>>();
        "quick-xml, events", quick_xml, quick_xml_swapped, {
            let mut reader = this::Reader::from_str(XML);
            std::iter::from_fn(|| reader.read_event().ok().filter(|it| *it != this::events::Event::Eof)).collect::<Vec<_>>()
        };
        "regex-syntax, `Ast`", regex_syntax, regex_syntax_swapped,
            PATTERNS.map(|pattern| this::ast::parse::Parser::new().parse(pattern).unwrap());
        "regex-syntax, `Hir`", regex_syntax, regex_syntax_swapped,
            PATTERNS.map(|pattern| this::ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).unwrap());
        "sqlparser, statements", sqlparser, sqlparser_swapped,
            this::parser::Parser::parse_sql(&this::dialect::GenericDialect, SQL).unwrap();
        "sqlparser, tokens", sqlparser, sqlparser_swapped,
            this::tokenizer::Tokenizer::new(&this::dialect::GenericDialect, SQL).tokenize().unwrap();
        "svgtypes, a path", svgtypes, svgtypes_swapped, this::PathParser::from(OUTLINE).flatten().collect::<Vec<_>>();
        "toml_edit, a document", toml_edit, toml_edit_swapped, TOML.parse::<this::DocumentMut>().unwrap();
        "xmlparser, tokens", xmlparser, xmlparser_swapped, this::Tokenizer::from(XML).flatten().collect::<Vec<_>>();
        "yaml-rust2, a document", yaml_rust2, yaml_rust2_swapped, this::YamlLoader::load_from_str(YAML).unwrap();
    };
    let filter = std::env::args().nth(1).unwrap_or_default();
    println!("| Value | `{{:?}}` | `{{:#?}}` |\n|---|--:|--:|");
    let mut all = Vec::new();
    for (name, values) in rows.iter().filter(|(name, _)| name.contains(&filter)) {
        let ratios = [false, true].map(|alternate| ratio(name, values, alternate));
        println!("| {name} | {:.2} | {:.2} |", ratios[0], ratios[1]);
        all.push(ratios);
    }
    let mean = |column: usize| {
        (all.iter().map(|row| row[column].ln()).sum::<f64>() / all.len() as f64).exp()
    };
    println!("| geometric mean | {:.2} | {:.2} |\n", mean(0), mean(1));
}

/// std's best time over ours, in half a second of taking turns.
fn ratio(name: &str, values: &[Box<dyn Debug>; 2], alternate: bool) -> f64 {
    let (mut best, mut texts, start) =
        ([f64::MAX; 2], [String::new(), String::new()], Instant::now());
    while start.elapsed().as_millis() < 500 {
        for ((value, text), best) in values.iter().zip(&mut texts).zip(&mut best) {
            text.clear();
            let before = Instant::now();
            if alternate {
                write!(text, "{:#?}", black_box(value))
            } else {
                write!(text, "{:?}", black_box(value))
            }
            .unwrap();
            *best = best.min(before.elapsed().as_secs_f64());
        }
    }
    // `PhantomData` prints its type's path, which starts with the name of the copied crate.
    assert_eq!(texts[0], texts[1].replace("_swapped::", "::"), "{name}: the texts differ");
    best[0] / best[1]
}
