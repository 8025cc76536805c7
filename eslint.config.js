import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import vue from 'eslint-plugin-vue'
import typescript from 'typescript-eslint'

const TESTS = ['**/*.test.ts', 'e2e/**/*.spec.ts']

const main = { regex: '(^|/)src-main/', message: 'Imports point one way: renderer → shared ← main.' }
const renderer = { ...main, regex: '(^|/)src-renderer/' }
const electron = { regex: '^electron($|/)', message: 'Only src-main/app may use Electron.' }
const node = { regex: '^node:', message: 'This code also runs in a page.' }
const blocks = {
  regex: '^#shared/blocks/',
  allowTypeImports: true,
  message: 'The renderer gets block declarations from the engine, so that users can add their own.',
}

const forbidImports = (files, patterns, ignores = []) => ({
  files: [files],
  ignores: [...TESTS, ...ignores],
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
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
  forbidImports('src-shared/**', [main, renderer, electron, node]),
  forbidImports('src-renderer/**', [main, electron, node, blocks]),
  forbidImports('src-main/**', [renderer, electron], ['src-main/app/**']),
  forbidImports('src-main/app/**', [renderer]),
)
