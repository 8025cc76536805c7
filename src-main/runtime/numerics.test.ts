import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { projectRoot } from '#test/tools'
import { digestOfSources } from './numerics'

test('the name changes with a back end, the draws or a library, and with nothing else', () => {
  const root = scratchFolder()
  for (const path of ['package.json', 'src-main', 'src-shared'])
    cpSync(join(projectRoot, path), join(root, path), { recursive: true })
  const changes = (path: string, edit: (text: string) => string = (text) => `${text}//`) => {
    const before = digestOfSources(root)
    writeFileSync(join(root, path), edit(readFileSync(join(root, path), 'utf8')))
    return digestOfSources(root) !== before
  }
  expect(changes('src-main/backends/cpu/rules.ts')).toBe(true)
  expect(changes('src-shared/random/ziggurat.ts')).toBe(true)
  expect(changes('package.json', (text) => text.replace(/(onnxruntime-node": ")/, '$1^'))).toBe(true)
  expect(changes('src-shared/blocks/index.ts')).toBe(false)
  expect(changes('src-shared/random/generator.ts', (text) => text.replaceAll('\n', '\r\n'))).toBe(false)
})
