import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.webextensions } } },
  {
    files: ["extension/**"],
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Reviews and drafts are only ever text nodes.",
        })),
      ],
    },
  },
];
