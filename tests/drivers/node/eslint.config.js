"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", strict: "error" } },
  { ignores: ["runtime.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  // It runs in tarn-js, which has only the language's own globals.
  { files: ["runtime.js"], languageOptions: { sourceType: "script" } },
];
