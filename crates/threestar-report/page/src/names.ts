// The names that the reader gave to one level's communities.

export class Names {
  readonly #key: string;
  #names = new Map<number, string>();

  /** The browser keeps them under the level's `fingerprint`, where it allows that. */
  constructor(fingerprint: unknown) {
    this.#key = `threestar names ${JSON.stringify(fingerprint)}`;
    try {
      this.#names = new Map(JSON.parse(localStorage.getItem(this.#key) ?? "[]"));
    } catch {
      // A notebook's frame has no storage.
    }
  }

  get(community: number): string | undefined {
    return this.#names.get(community);
  }

  /** An empty `name` brings back the result's own. */
  set(community: number, name: string): void {
    if (name) this.#names.set(community, name);
    else this.#names.delete(community);
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.rows()));
    } catch {
      // The names then last until the page is closed.
    }
  }

  rows(): [community: number, name: string][] {
    return [...this.#names].sort(([one], [other]) => one - other);
  }
}
