// Reads the language that a banner names, in whatever language the Console is shown.

const CODES =
  "af am ar az be bg bn bs ca cs da de el en es et eu fa fi fil fr gl gu he hi hr hu hy id is it " +
  "ja ka kk km kn ko lo lt lv mk ml mn mr ms my ne nl no pa pl pt ro ru si sk sl sq sr sv sw ta " +
  "te th tr uk ur uz vi zh";

/** @type {Map<string, [string, string][]>} */
const stemsByLocale = new Map();

/**
 * @param {string} banner such as "Translated from Portuguese -"
 * @returns {string} the language's code, or ""
 */
export function languageNamedIn(banner) {
  if (!banner) return "";
  const text = banner.toLowerCase();
  const locales = [document.documentElement.lang || navigator.language, "en"];
  return locales.flatMap(stemsIn).find(([stem]) => text.includes(stem))?.[1] ?? "";
}

/**
 * Lists the languages' names, longest first, without the endings that some locales inflect.
 * @param {string} locale
 */
function stemsIn(locale) {
  if (!stemsByLocale.has(locale)) {
    const names = new Intl.DisplayNames(locale.replace("_", "-"), { type: "language" });
    /** @type {[string, string][]} */
    const stems = CODES.split(" ").map((code) => {
      const name = (names.of(code) ?? code).toLowerCase();
      return [name.length > 6 ? name.slice(0, -2) : name, code];
    });
    stemsByLocale.set(
      locale,
      stems.sort(([a], [b]) => b.length - a.length),
    );
  }
  return stemsByLocale.get(locale) ?? [];
}
