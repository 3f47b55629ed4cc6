import js from "@eslint/js";
import globals from "globals";

const writesMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-var": "error",
      "no-eval": "error",
      "max-len": ["error", 120],
      "no-restricted-properties": [
        "error",
        ...writesMarkup.map((property) => ({ property, message: "Users' names must stay text." })),
      ],
    },
  },
  { files: ["tests/browser/*.js"], languageOptions: { globals: globals.node } },
];
