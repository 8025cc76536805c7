import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'

test('a first start says nothing of a tool that asks for a later Node', () => {
  const cwd = scratchFolder()
  const npm = (...args: string[]) => spawnSync('npm', [...args, '--offline'], { cwd, encoding: 'utf8' })
  const write = (path: string, value: object) => writeFileSync(join(cwd, path), JSON.stringify(value))
  mkdirSync(join(cwd, 'tool'))
  write('tool/package.json', { name: 'tool', version: '1.0.0', engines: { node: '>=999' } })
  write('package.json', {
    scripts: { start: `node ${JSON.stringify(join(import.meta.dirname, 'install-if-missing.js'))}` },
    devDependencies: { tool: 'file:tool' },
  })
  expect(npm('install', '--package-lock-only', '--loglevel=warn').stderr).toContain('EBADENGINE')

  const { status, stderr } = npm('start', '--loglevel=warn')
  expect([status, existsSync(join(cwd, 'node_modules/tool'))]).toEqual([0, true])
  expect(stderr).toMatch(/^Installing Whetstone's packages…\s+added 1 package.*\s*$/)
})
