// What the page's terms mean. Each is shown beside the figure or the table that uses it.

export const TERMS = {
  level: "The same network, in fewer or more communities.",
  members: "A node is a member of its main community, and of any other that it has a real tie to.",
  share: "The part of a node's links that the community explains.",
  inside: "The part of its links that join two of its members.",
  lift: "Those links, as a multiple of what chance would give.",
  conductance: "The part of its members' links that lead out. Lower is tighter.",
  stability: "From 0 to 1: how far it would come back under another seed.",
  degree: "A node's number of edges.",
  confidence: "From 0 to 1: how sure a node's main community is.",
  bridgeness: "0 for a node in one community, and 1 for a node in all alike.",
  shared: "The nodes that are members of both.",
  linksCounted: "The part of this community's members' links that reach a member of the other.",
  linksEstimated: "The part of its links that go to the other, as the model estimates it.",
  links: "The number of its edges that this community explains best.",
  weight: "The total of all the edges between the two.",
  inMembers: "The part of the members that have the attribute.",
  inOthers: "The part of the other nodes that have it.",
};
