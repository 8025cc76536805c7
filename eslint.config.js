import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import vue from 'eslint-plugin-vue'
import { tsImport } from 'tsx/esm/api'
import typescript from 'typescript-eslint'

const { default: formulas } = await tsImport('./scripts/lint/formulas.ts', import.meta.url)

const TESTS = ['**/*.test.ts', 'e2e/**/*.spec.ts']

const main = { regex: '(^|/)src-main/', message: 'Imports point one way: renderer → shared ← main.' }
const renderer = { ...main, regex: '(^|/)src-renderer/' }
const electron = { regex: '^electron($|/)', message: 'Only src-main/app may use Electron.' }
const internals = { regex: '^[^.#].*/src/', message: "Use a package's public interface." }
const node = { regex: '^node:', message: 'This code also runs in a page.' }
const blocks = {
  regex: '^#shared/blocks/',
  allowTypeImports: true,
  message: 'The renderer gets block declarations from the engine, so that users can add their own.',
}

/** From the top down. A folder imports only from folders after it, so none is in a circle. */
const order = {
  'src-main': [
    'app',
    'cli',
    'library',
    'server',
    'worker',
    'api',
    'experiments',
    'interop',
    'truth',
    'own-blocks',
    'runtime',
    'backends',
    'store',
    'files',
  ],
  'src-shared': ['api', 'python', 'pipeline', 'blocks', 'meter', 'maths', 'array', 'contest', 'random'],
}

/** One entry for each depth, since that sets how an import spells the way out of its folder. */
const downwardsOnly = (root, patternsOf) =>
  order[root].flatMap((folder, place) =>
    [1, 2, 3, 4].map((depth) => {
      const above = {
        regex: `^((\\.\\./){${depth}}${root === 'src-shared' ? '|#shared/' : ''})(${order[root].slice(0, place).join('|')})($|/)`,
        message: `Imports point down, and this folder is above ${folder}. See docs/architecture.md.`,
      }
      return forbidImports(`${root}/${folder}/${'*/'.repeat(depth - 1)}*.ts`, [...patternsOf(folder), above])
    }),
  )

const forbidImports = (files, patterns) => ({
  files: [files],
  ignores: TESTS,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [...patterns, internals] }] },
})

export default defineConfig(
  globalIgnores(['out', 'out-*', 'dist', '.cache', 'test-results']),
  js.configs.recommended,
  typescript.configs.recommended,
  vue.configs['flat/essential'],
  { files: ['**/*.vue'], languageOptions: { parserOptions: { parser: typescript.parser } } },
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-undef': 'off', // The type checker knows each runtime's globals.
      'vue/multi-word-component-names': 'off',
      'vue/no-v-html': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.{ts,vue}'],
    ignores: TESTS,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['src-shared/{maths,blocks}/**/*.ts'],
    ignores: TESTS,
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { whetstone: { rules: { formulas } } },
    rules: { 'whetstone/formulas': 'error' },
  },
  forbidImports('src-shared/**', [main, renderer, electron, node]),
  forbidImports('src-renderer/**', [main, electron, node, blocks]),
  forbidImports('src-main/**', [renderer, electron]),
  downwardsOnly('src-shared', () => [main, renderer, electron, node]),
  downwardsOnly('src-main', (folder) => (folder === 'app' ? [renderer] : [renderer, electron])),
)
