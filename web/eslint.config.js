// For all JavaScript and TypeScript. From the repository's root: web/node_modules/.bin/eslint -c web/eslint.config.js
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const markup = '/^(innerHTML|outerHTML|insertAdjacentHTML|setHTMLUnsafe|createContextualFragment|srcdoc)$/';
const webgpu = ['GPUBufferUsage', 'GPUColorWrite', 'GPUMapMode', 'GPUShaderStage', 'GPUTextureUsage'];

export default [
  {ignores: ['build*/', '**/dist/']},
  js.configs.recommended,
  {
    // Tests and benchmarks run in Node, and pass functions to a page.
    languageOptions: {
      globals: {...globals.node, ...globals.browser, ...Object.fromEntries(webgpu.map((name) => [name, 'readonly']))},
    },
    rules: {eqeqeq: 'error', 'prefer-const': 'error'},
  },
  ...typescript.configs.recommended.map((config) => ({...config, files: ['**/*.ts', '**/*.mts']})),
  {
    files: ['web/*/src/**/*.ts'],
    languageOptions: {parserOptions: {projectService: true}},
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', {allowExpressions: true}],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', {considerDefaultExhaustiveForUnions: true}],
      'no-restricted-syntax': [
        'error',
        {selector: `Identifier[name=${markup}]`, message: "A capture's names are only ever text. Build nodes instead."},
      ],
    },
  },
];
