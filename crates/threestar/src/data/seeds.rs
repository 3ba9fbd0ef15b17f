//! Members that are known beforehand.

/// Named groups of nodes, each of which is to be in one community.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Seeds {
    /// The groups' names, in order.
    pub(crate) names: Vec<String>,
    /// Each (node, group) once, in order.
    pub(crate) members: Vec<(u32, u32)>,
}

impl Seeds {
    /// Those from each (node number, community's name), in any order.
    pub fn new<'a>(members: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        let mut given = Vec::from_iter(members);
        given.sort_unstable_by_key(|member| member.1);
        let mut seeds = Self::default();
        for (group, number) in given.chunk_by(|a, b| a.1 == b.1).zip(0..) {
            seeds.names.push(group[0].1.to_owned());
            seeds.members.extend(group.iter().map(|member| (member.0 as u32, number)));
        }
        seeds.members.sort_unstable();
        seeds.members.dedup();
        seeds
    }

    /// The same among more nodes, which had the `old` numbers.
    pub(crate) fn carried(&self, old: &[Option<usize>]) -> Self {
        let numbers =
            Vec::from_iter((0..old.len() as u32).filter(|&node| old[node as usize].is_some()));
        let members = self.members.iter().map(|&(node, group)| (numbers[node as usize], group));
        Self { names: self.names.clone(), members: members.collect() }
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.names.len()
    }

    /// The number of nodes that are in any.
    pub fn node_count(&self) -> usize {
        self.members.chunk_by(|a, b| a.0 == b.0).count()
    }
}
