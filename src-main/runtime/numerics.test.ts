import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { projectRoot } from '#test/tools'
import { digestOfSources } from './numerics'

test('each name changes with the code and libraries that compute under it, and with nothing else', () => {
  const root = scratchFolder()
  for (const path of ['package.json', 'src-main', 'src-shared'])
    cpSync(join(projectRoot, path), join(root, path), { recursive: true })
  const changes = (path: string, edit: (text: string) => string = (text) => `${text}//`) => {
    const before = digestOfSources(root)
    writeFileSync(join(root, path), edit(readFileSync(join(root, path), 'utf8')))
    const after = digestOfSources(root)
    return Object.keys(after).filter((name) => after[name] !== before[name])
  }
  const loosen = (name: string) => (text: string) => text.replace(`"${name}": "`, '$&>')
  const all = ['values', 'tasks', 'swaps']
  expect(changes('src-main/backends/cpu/index.ts')).toEqual(all)
  expect(changes('src-shared/random/ziggurat.ts')).toEqual(all)
  expect(changes('src-shared/maths/normal-distribution.ts')).toEqual(all)
  expect(changes('package.json', loosen('onnxruntime-node'))).toEqual(all)
  expect(changes('package.json', loosen('gpu.js'))).toEqual(all)
  expect(changes('src-main/truth/sampling/int8/quantise.ts')).toEqual(['tasks'])
  expect(changes('src-main/experiments/network/sample.ts')).toEqual(['swaps'])
  expect(changes('package.json', loosen('libsql'))).toEqual([])
  expect(changes('src-shared/blocks/index.ts')).toEqual([])
  expect(changes('src-shared/maths/cumulants/chain.ts')).toEqual([])
  expect(changes('src-shared/random/generator.ts', (text) => text.replaceAll('\n', '\r\n'))).toEqual([])
})
