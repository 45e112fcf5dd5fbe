// The search box and the filters above a list of reviews.
import { element } from "../shared/dom.js";
import { STORES, div, languageName, link, number, select, tag } from "./parts.js";

/** @import { Filter, Place, Reviews } from "./types.js" */

const SEARCH_MS = 200;
const FLAGS = ["safety", "legal", "privacy", "billing", "already_contacted", "edited"];

/**
 * @param {Place} place its filter and search are changed in place
 * @param {() => void} onChange
 */
export function filtersView(place, onChange) {
  const filter = (place.filter ??= {});
  const search = element("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search by words or meaning",
    value: place.search ?? "",
  });
  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = window.setTimeout(
      () => ((place.search = search.value.slice(0, 500)), onChange()),
      SEARCH_MS,
    );
  });
  const controls = div("filters");
  /** @type {Reviews["facets"]} */
  let facets = {};

  /** @param {Filter} changes */
  function change(changes) {
    Object.assign(filter, changes);
    onChange();
    draw();
  }

  /**
   * @param {string} label
   * @param {[string, string][]} options
   * @param {unknown} value
   * @param {(value: string | undefined) => Filter} changes
   */
  function choice(label, options, value, changes) {
    const current = String(value ?? "");
    if (current && !options.some(([each]) => each === current)) options.push([current, current]);
    const node = select(
      { "aria-label": label, class: current && "set" },
      [["", label], ...options],
      current,
    );
    node.addEventListener("change", () => change(changes(node.value || undefined)));
    return node;
  }

  /**
   * @param {string} label
   * @param {"since" | "until"} name
   */
  function date(label, name) {
    const node = element("input", { type: "date", value: filter[name] ?? "", max: "2200-01-01" });
    node.addEventListener("change", () => ((filter[name] = node.value || undefined), onChange()));
    return element("label", {}, label, node);
  }

  /**
   * @param {string} name
   * @param {(value: string) => string} label
   * @returns {[string, string][]}
   */
  const counted = (name, label = String) =>
    (facets[name] ?? []).map(([value, n]) => [value, `${label(value)} (${number(n)})`]);

  function draw() {
    const focused = controls.contains(document.activeElement) && document.activeElement?.ariaLabel;
    const cleared = Object.fromEntries(Object.keys(filter).map((name) => [name, undefined]));
    controls.replaceChildren(
      choice("Store", Object.entries(STORES), filter.store, (store) => ({ store })),
      choice(
        "Stars",
        ["1", "2", "3", "4", "5", "1,2,3", "4,5"].map((v) => [
          v,
          `${v.replace(/,.*,|,/, " to ")} ★`,
        ]),
        filter.stars,
        (v) => ({ stars: v?.split(",").map(Number) }),
      ),
      choice(
        "Flag",
        [
          [FLAGS.join(), "Any flag"],
          ...FLAGS.map((f) => /** @type {[string, string]} */ ([f, f.replace("_", " ")])),
        ],
        filter.flags,
        (v) => ({ flags: v?.split(",") }),
      ),
      choice("Topic", counted("topics"), filter.topic, (topic) => ({ topic })),
      choice("Language", counted("languages", languageName), filter.languages, (v) => ({
        languages: v?.split(","),
      })),
      choice("Version", counted("versions"), filter.version, (version) => ({ version })),
      div("buttons", date("From", "since"), date("To", "until")),
      filter.keys ? tag("Of one alert") : "",
      Object.values(filter).some(Boolean) ? link("Clear", () => change(cleared)) : "",
    );
    if (focused)
      [...controls.querySelectorAll("select")].find((node) => node.ariaLabel === focused)?.focus();
  }

  draw();
  return {
    search,
    controls,
    change,
    /** @param {Reviews["facets"]} found */
    update(found) {
      // Redrawing would close a list under the pointer.
      if (
        JSON.stringify(found) === JSON.stringify(facets) ||
        controls.contains(document.activeElement)
      )
        return;
      facets = found;
      draw();
    },
  };
}
