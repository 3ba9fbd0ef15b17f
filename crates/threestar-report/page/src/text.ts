// Numbers and names as text.

const WHOLE = new Intl.NumberFormat("en");
const SIGNIFICANT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export const count = (value: number): string => WHOLE.format(value);
export const percent = (value: number): string => `${value}%`;
export const digits = (value: number): string => SIGNIFICANT.format(value);
export const twoDecimals = (value: number): string => value.toFixed(2);

export const counted = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;

export const capitalised = (text: string): string =>
  text.replace(/^./u, (one) => one.toUpperCase());

export function sentences(...some: (string | false | null | undefined)[]): string {
  return some.filter(Boolean).join(" ");
}

export function clipped(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, Math.max(most - 1, 0)).join("")}…` : text;
}

// Unicode does not take these apart into a letter and an accent.
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};

/** Letters and digits only, in lower case and without accents; or else, if it has none, the text itself. */
export function folded(text: string): string {
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z\d]/gu, (one) => PLAIN[one] ?? (/[\p{L}\p{N}]/u.test(one) ? one : ""));
  return plain || text.trim();
}

/** A test of whether a folded text has every word of the `query`, in any order. */
export function hasWordsOf(query: string): (key: string) => boolean {
  const words = (query.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [query]).map(folded);
  return (key) => words.every((word) => key.includes(word));
}
