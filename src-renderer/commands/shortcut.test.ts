import { expect, test } from 'vitest'
import { matches } from './shortcut'

const press = (key, held = {}) => ({
  key,
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  altKey: false,
  ...held,
})

test.each([
  ['Mod+Z', press('z', { ctrlKey: true }), true],
  ['Mod+Z', press('Z', { metaKey: true }), true],
  ['Mod+Z', press('Z', { ctrlKey: true, shiftKey: true }), false],
  ['Mod+Shift+Z', press('Z', { ctrlKey: true, shiftKey: true }), true],
  ['Mod+1', press('1', { ctrlKey: true, shiftKey: true }), true],
  ['Mod+S', press('s', { ctrlKey: true, altKey: true }), false],
  ['A', press('a', { ctrlKey: true }), false],
  ['Delete', press('Backspace'), true],
])('%s and %j match: %s', (shortcut, keys, expected) => {
  expect(matches(shortcut, keys)).toBe(expected)
})
