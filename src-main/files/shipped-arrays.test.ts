import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { arraysOf } from '#shared/pipeline/arrays'
import { presets } from '#shared/pipeline/presets/index'
import { resourcePath } from '../paths'
import { sha256 } from './digest'

test("the presets' arrays ship, whole and small, and no others", () => {
  const named = presets.flatMap(({ pipeline }) =>
    [...arraysOf(pipeline).values()].map((array) => array.sha256),
  )
  const names = existsSync(resourcePath('arrays')) ? readdirSync(resourcePath('arrays')) : []
  const files = names.map((name) => readFileSync(resourcePath('arrays', name)))
  expect(files.map((data) => `${sha256(data)}.f32`)).toEqual(names)
  expect(new Set(files.map(sha256))).toEqual(new Set(named))
  expect(Buffer.concat(files).length).toBeLessThan(5e6)
  expect(presets.filter(({ pipeline }) => pipeline.arrays)).toEqual([])
})
