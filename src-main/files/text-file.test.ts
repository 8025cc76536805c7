import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { readTextFile } from './text-file'

function read(bytes: Buffer, limit = 100) {
  const path = join(scratchFolder(), 'file')
  writeFileSync(path, bytes)
  return readTextFile(path, limit)
}

test('a file reads the same as Notepad and PowerShell save it', () => {
  const text = 'σ² × 2\r\n'
  const wide = () => Buffer.from(`\ufeff${text}`, 'utf16le')
  for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`), wide(), wide().swap16()])
    expect(read(bytes)).toBe(text)
})

test('a file may fill its limit, and not pass it', () => {
  expect(read(Buffer.from('abc'), 3)).toBe('abc')
  expect(() => read(Buffer.from('abcd'), 3)).toThrow('larger than the limit of 3 B')
})
