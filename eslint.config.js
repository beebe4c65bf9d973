import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** Imports point one way: each folder may use only the ones after it. */
const LAYERS = ['cli', 'worker', 'activities', 'report', 'datasets', 'infra', 'core'];

const restrict = (files, patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

const layerRules = LAYERS.map((layer, index) =>
  restrict(
    [`${layer}/**/*.ts`],
    [
      {
        regex: `^(\\.\\./)+(${['api', ...LAYERS.slice(0, index)].join('|')})[/.]`,
        message: `Imports point one way: ${LAYERS.join(' → ')}.`,
      },
      {
        regex: '/workflows/',
        allowTypeImports: true,
        message: 'Workflows run only in their sandbox.',
      },
      ...(['datasets', 'core'].includes(layer)
        ? [{ regex: '^@temporalio/', message: 'The science stays free of Temporal.' }]
        : []),
    ],
  ),
);

export default defineConfig(
  { ignores: ['dist', 'esle-store'] },
  js.configs.recommended,
  { languageOptions: { globals: { process: 'readonly' } } },
  {
    files: ['**/*.ts'],
    ignores: ['test/**', 'bench/**'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-unused-vars': [
        'error',
        { varsIgnorePattern: '^_$', ignoreRestSiblings: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNullish: true }],
    },
  },
  { files: ['test/**/*.ts', 'bench/**/*.ts'], extends: [typescript.configs.recommended] },
  {
    // Workflows infer the activities' types from these factories.
    files: ['activities/**/index.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  ...layerRules,
  restrict(
    ['workflows/**/*.ts'],
    [
      {
        regex: '^(?!\\.\\.?/|@temporalio/workflow$)|/(activities|cli|core|datasets|infra|worker)/',
        allowTypeImports: true,
        message: 'Workflows must be deterministic, so they import only types from the rest.',
      },
    ],
  ),
);
