import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { projectRoot } from '#test/tools'
import { referencePages } from './reference'

test('docs/reference is what `npm run reference` would write', async () => {
  for (const [name, text] of Object.entries(await referencePages()))
    expect(readFileSync(join(projectRoot, 'docs/reference', name), 'utf8'), name).toBe(text)
})
