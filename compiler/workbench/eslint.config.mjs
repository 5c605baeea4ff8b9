import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["generated", "eslint.config.mjs"] },
  typescript.configs.recommendedTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
  {
    files: ["page/**", "tools/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
);
