//! What the names in a header mean.

const DIRECTED_PAIRS: [(&str, &str); 12] = [
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("from", "to"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("citing", "cited"),
    ("follower", "followee"),
];

const WEIGHTS: [&str; 11] = [
    "weight",
    "weights",
    "value",
    "count",
    "rating",
    "score",
    "strength",
    "plays",
    "amount",
    "frequency",
    "w",
];

/// Things that a column of ids is often named after.
const THINGS: [&str; 28] = [
    "actor", "artist", "author", "book", "business", "customer", "doc", "document", "film",
    "friend", "gene", "group", "id", "item", "left", "member", "movie", "name", "node", "paper",
    "person", "product", "resource", "right", "tag", "term", "user", "word",
];

/// Letters and digits only, in lower case.
fn fold(name: &str) -> String {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The name without the words that only say "this is an id": `FromNodeId` is `from`.
fn role(name: &str) -> String {
    let folded = fold(name);
    let mut role = folded.as_str();
    for suffix in ["id", "node", "name"] {
        role = role.strip_suffix(suffix).filter(|rest| !rest.is_empty()).unwrap_or(role);
    }
    role.to_owned()
}

/// The columns of a pair of names such as `source` and `target`.
pub(super) fn named_ends(names: &[String]) -> Option<[usize; 2]> {
    let roles: Vec<String> = names.iter().map(|name| role(name)).collect();
    let column = |wanted: &str| roles.iter().position(|role| role == wanted);
    DIRECTED_PAIRS.iter().find_map(|(source, target)| Some([column(source)?, column(target)?]))
}

/// The columns of a user, a tag and a resource, in that order.
pub(super) fn named_triple(names: &[String]) -> Option<[usize; 3]> {
    let column =
        |wanted: &[&str]| names.iter().position(|name| wanted.contains(&role(name).as_str()));
    let user = column(&["user", "tagger"])?;
    let tag = column(&["tag", "tags", "hashtag"])?;
    let other_id = || {
        (0..names.len()).find(|&other| {
            other != user && other != tag && role(&names[other]) != "id" && names_ids(&names[other])
        })
    };
    Some([user, tag, column(&["resource", "item", "url", "bookmark", "track"]).or_else(other_id)?])
}

/// The column, past the first, that is named like a display name.
pub(in crate::input) fn label_column(names: &[String]) -> Option<usize> {
    (1..names.len())
        .find(|&column| ["name", "title", "label"].contains(&fold(&names[column]).as_str()))
}

/// The common start of two names such as `author1` and `author2`, `node_a` and `node_b`, or `u` and `v`.
pub(super) fn twin_stem<'a>(first: &'a str, second: &str) -> Option<&'a str> {
    let endings = [
        ("1", "2"),
        ("_a", "_b"),
        (" a", " b"),
        ("1_id", "2_id"),
        ("1id", "2id"),
        ("1 id", "2 id"),
    ];
    let one = first.to_ascii_lowercase();
    let other = second.to_ascii_lowercase();
    let stem_length = |(end, other_end): (&str, &str)| {
        let stem = one.strip_suffix(end).filter(|stem| stem.contains(char::is_alphabetic))?;
        (other.strip_suffix(other_end)? == stem).then_some(stem.len())
    };
    // `nodea` is a header only by its stem, and `geneA` by its capital.
    let is_lettered =
        first.ends_with('A') || one.strip_suffix('a').is_some_and(|stem| THINGS.contains(&stem));
    let length = endings.into_iter().chain(is_lettered.then_some(("a", "b"))).find_map(stem_length);
    length
        .or([("u", "v"), ("i", "j")].contains(&(&one, &other)).then_some(0))
        .map(|length| &first[..length])
}

/// The column that is named like a weight.
pub(super) fn weight_column(names: &[String], ends: &[usize]) -> Option<usize> {
    let others = || (0..names.len()).filter(|column| !ends.contains(column));
    WEIGHTS.iter().find_map(|wanted| others().find(|&column| fold(&names[column]) == *wanted))
}

/// Whether `name` reads as the name of a column of ids, such as `movie` or `track_id`.
pub(in crate::input) fn names_ids(name: &str) -> bool {
    THINGS.contains(&role(name).as_str())
        || ["_id", " id", "Id", "ID"].iter().any(|ending| name.ends_with(ending))
}

/// Whether the names are those of a pair or of a triple.
pub(super) fn is_known(names: &[String]) -> bool {
    named_ends(names).is_some() || named_triple(names).is_some()
}

/// Whether `names`, of which `ends` would name the ids, read as a header without being a known one.
pub(super) fn is_likely(names: &[String], ends: &[&str]) -> bool {
    twin_stem(ends[0], ends[1]).is_some()
        || ends.iter().all(|name| names_ids(name))
        || weight_column(names, &[0, 1]).is_some()
}

/// Whether two columns are named as the two ends of an edge between nodes of one type.
pub(super) fn names_one_type(source: &str, target: &str) -> bool {
    (source, target) == ("0", "1")
        || twin_stem(source, target).is_some()
        || named_ends(&[source.to_owned(), target.to_owned()]).is_some()
}

/// The column with this name, in any letter case.
pub(super) fn position(names: &[String], wanted: &str) -> Option<usize> {
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase()))
}
