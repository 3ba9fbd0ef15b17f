//! What the names in a header mean, in any table.

const PAIRS: [(&str, &str); 13] = [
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
    (":start", ":end"),
];

/// The likeliest first.
const WEIGHTS: &str = "weight weights value count rating score strength plays amount frequency w";

/// Words that mark a weight among other numbers, as in `combined_score`.
const STRENGTHS: &str =
    "similarity sim correlation corr cor coef coefficient jaccard cosine freq n";

const TIMES: &str = "time times timestamp ts t date datetime day week month year hour minute when \
    epoch created updated since start end at";

const IDS: &str = "id uid uuid key index idx row rownames rowid no unnamed";

const TYPES: &str = "type kind class category label layer group cluster community relation code \
    status flag directed color colour";

/// Numbers that fall as a tie grows stronger.
const DISTANCES: &str = "distance dist dissimilarity cost length km miles rank p pvalue pval padj \
    q qvalue fdr evalue";

/// Things that a column of ids is often named after.
const THINGS: &str = "actor artist author book business customer doc document film friend gene \
    group id item left member movie name node paper person product resource right tag term user \
    vertex word";

const LABELS: &str = "name title label";

const COMMUNITIES: &str = "community cluster module partition block class group membership truth \
    category label";

const ATTRIBUTES: &str = "attribute attr feature property variable key word term token keyword";

/// Columns that hold several members in a cell.
const LISTS: &str = "members nodes authors items products participants attendees actors cast people \
    users genes tags keywords ingredients vertices";

const TOTALS: &str = "total totals grandtotal subtotal sum gesamt summe totale";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

/// Letters and digits only, in lower case.
pub(crate) fn fold(name: &str) -> String {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether `name`, or one of its words, is in `list`. `created_at` and `edgeType` have two each.
fn has_word_in(list: &str, name: &str) -> bool {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    is_in(list, &fold(name))
        || spaced.split(|one: char| !one.is_alphabetic()).any(|word| is_in(list, &fold(word)))
}

/// The name without the words that only say "this is an id": `FromNodeId` is `from`.
fn role(name: &str) -> String {
    // Neo4j's ends are `_start` or `:START_ID(Person)`. A plain `start` may be a time.
    let folded = fold(name.split('(').next().unwrap_or(name));
    let mut role = folded.as_str();
    for suffix in ["id", "node", "name"] {
        role = role.strip_suffix(suffix).filter(|rest| !rest.is_empty()).unwrap_or(role);
    }
    let is_marked = role != folded || name.starts_with([':', '_']);
    if is_marked && is_in("start end", role) { format!(":{role}") } else { role.to_owned() }
}

/// The first column, among those not `taken`, whose role is the earliest in `list`.
fn by_role(names: &[String], list: &str, taken: &[usize]) -> Option<usize> {
    let roles = Vec::from_iter(names.iter().map(|name| role(name)));
    let column = |wanted| (0..roles.len()).find(|at| roles[*at] == wanted && !taken.contains(at));
    list.split(' ').find_map(column)
}

/// The columns of a pair of names such as `source` and `target`.
pub(crate) fn named_ends(names: &[String]) -> Option<[usize; 2]> {
    let roles = Vec::from_iter(names.iter().map(|name| role(name)));
    let column = |wanted: &str| roles.iter().position(|role| role == wanted);
    PAIRS.iter().find_map(|(source, target)| Some([column(source)?, column(target)?]))
}

/// The columns of a user, a tag and a resource, in that order.
pub(crate) fn named_triple(names: &[String]) -> Option<[usize; 3]> {
    let [user, resource] = named_post(names)?;
    Some([user, tag_column(names)?, resource])
}

fn tag_column(names: &[String]) -> Option<usize> {
    by_role(names, "tag tags hashtag", &[])
}

/// The columns of a user and a resource.
pub(crate) fn named_post(names: &[String]) -> Option<[usize; 2]> {
    let user = by_role(names, "user tagger", &[])?;
    let tag = tag_column(names);
    let is_other_id = |other: &usize| {
        *other != user
            && Some(*other) != tag
            && role(&names[*other]) != "id"
            && is_thing(&names[*other])
    };
    let resource = by_role(names, "resource item url bookmark track", &[]);
    Some([user, resource.or_else(|| (0..names.len()).find(is_other_id))?])
}

/// The column that is named like a node's id, if it is not `taken`.
pub(crate) fn node_column(names: &[String], taken: &[usize]) -> Option<usize> {
    let thing = || (0..names.len()).find(|at| is_thing(&names[*at]) && !taken.contains(at));
    by_role(names, "node vertex id", taken).or_else(thing)
}

/// Whether `name` says plainly that its column has nodes' ids.
pub(crate) fn is_node(name: &str) -> bool {
    is_in("node vertex id", &role(name))
}

/// Whether the cells under `name` are the names of attributes.
pub(crate) fn is_attribute(name: &str) -> bool {
    is_in(ATTRIBUTES, &role(name))
}

/// Whether each cell under `name` lists a group's members.
pub(crate) fn is_list(name: &str) -> bool {
    is_in(LISTS, &fold(name))
        || ["ids", "names"]
            .iter()
            .any(|end| fold(name).strip_suffix(end).is_some_and(|stem| is_in(THINGS, stem)))
}

/// The column that is named like a display name, if it is not `taken`.
pub(crate) fn label_column(names: &[String], taken: &[usize]) -> Option<usize> {
    let others = || (0..names.len()).filter(|column| !taken.contains(column));
    let exact = others().find(|&column| is_in(LABELS, &fold(&names[column])));
    exact.or_else(|| others().find(|&column| has_word_in(LABELS, &names[column])))
}

/// The column that is named like a community.
pub(crate) fn community_column(names: &[String]) -> Option<usize> {
    let column = |word| {
        by_role(names, word, &[]).or_else(|| names.iter().position(|name| has_word_in(word, name)))
    };
    COMMUNITIES.split(' ').find_map(column)
}

/// The common start of two names such as `author1` and `author2`, `node_a` and `node_b`, or `u` and `v`.
pub(crate) fn twin_stem<'a>(first: &'a str, second: &str) -> Option<&'a str> {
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
        first.ends_with('A') || one.strip_suffix('a').is_some_and(|stem| is_in(THINGS, stem));
    let length = endings.into_iter().chain(is_lettered.then_some(("a", "b"))).find_map(stem_length);
    length
        .or([("u", "v"), ("i", "j")].contains(&(&one, &other)).then_some(0))
        .map(|length| &first[..length])
}

/// Whether the names are like `pupil,friend1,friend2,friend3`. R's own are `V1,V2,V3`.
pub(crate) fn are_neighbours(names: &[String]) -> bool {
    let [own, first, second, third, ..] = names else { return false };
    let stem = twin_stem(first, second).filter(|stem| !is_in("v x col column", &fold(stem)));
    !own.is_empty() && stem.is_some_and(|stem| third.strip_prefix(stem) == Some("3"))
}

/// The column that is named as a weight.
pub(crate) fn weight_column(names: &[String], ends: &[usize]) -> Option<usize> {
    let others = Vec::from_iter((0..names.len()).filter(|column| !ends.contains(column)));
    let folded = Vec::from_iter(others.iter().map(|&column| fold(&names[column])));
    let place = WEIGHTS.split(' ').find_map(|wanted| folded.iter().position(|own| own == wanted));
    place.map(|place| others[place])
}

/// Whether `name` reads as that of a tie's strength.
pub(crate) fn is_strength(name: &str) -> bool {
    (has_word_in(WEIGHTS, name) || has_word_in(STRENGTHS, name)) && other_meaning(name).is_none()
}

/// What a column of numbers with this name holds, if the name rules out a weight.
pub(crate) fn other_meaning(name: &str) -> Option<Meaning> {
    let meanings = [
        (DISTANCES, Meaning::Distance),
        (TIMES, Meaning::Time),
        (IDS, Meaning::Id),
        (TYPES, Meaning::Type),
    ];
    let folded = fold(name);
    let meaning = meanings.into_iter().find(|(list, _)| has_word_in(list, name));
    let is_id = is_in(THINGS, &role(name))
        || folded.strip_suffix("id").is_some_and(|rest| is_in("edge link", rest));
    meaning.map(|found| found.1).or(is_id.then_some(Meaning::Id))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Distance,
    Time,
    Id,
    Type,
}

/// Whether `name` reads as the name of a column of ids, such as `movie` or `track_id`.
pub(crate) fn is_thing(name: &str) -> bool {
    is_in(THINGS, &role(name))
        || ["_id", " id", "Id", "ID"].iter().any(|ending| name.ends_with(ending))
}

/// Whether it is what a program calls a column that has no name, such as a data frame's index.
pub(crate) fn is_unnamed(name: &str) -> bool {
    name.is_empty()
        || ["Unnamed: ", "__index_level_", "..."].iter().any(|start| name.starts_with(start))
}

/// Whether it names the rows themselves.
pub(crate) fn is_row_id(name: &str) -> bool {
    is_in("index idx row rownames rownumber edge link relationship", &role(name))
}

pub(crate) fn is_total(cell: &str) -> bool {
    is_in(TOTALS, &fold(cell))
}

/// Whether the names are those of a pair or of a triple.
pub(crate) fn is_known(names: &[String]) -> bool {
    named_ends(names).is_some() || named_triple(names).is_some()
}

/// Whether `names`, of which `ends` would name the ids, read as a header without being a known one.
pub(crate) fn is_likely(names: &[String], ends: &[&str]) -> bool {
    let has_twin = |name: &&str| names.iter().take(8).any(|other| twin_stem(name, other).is_some());
    ends.iter().any(has_twin)
        || ends.iter().all(|name| is_thing(name))
        || weight_column(names, &[0, 1]).is_some()
}

/// Whether two columns are named as the two ends of an edge between nodes of one type.
pub(crate) fn are_one_type(source: &str, target: &str) -> bool {
    (source, target) == ("0", "1")
        || twin_stem(source, target).or(twin_stem(target, source)).is_some()
        || named_ends(&[source.to_owned(), target.to_owned()]).is_some()
}

/// The column with this name, in any letter case.
pub(crate) fn position(names: &[String], wanted: &str) -> Option<usize> {
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| names.iter().position(|name| name.to_lowercase() == wanted.to_lowercase()))
}

/// The columns of all the `wanted` names, if each is there.
pub(crate) fn positions(names: &[String], wanted: &[impl AsRef<str>]) -> Option<Vec<usize>> {
    wanted.iter().map(|name| position(names, name.as_ref())).collect()
}
