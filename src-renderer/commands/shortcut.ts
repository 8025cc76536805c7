/** A shortcut is written `Mod+Shift+S`, where Mod is ⌘ on a Mac and Ctrl elsewhere. */

type KeyPress = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'shiftKey' | 'altKey'>

const isMac = /Mac/.test(globalThis.navigator?.userAgent ?? '')
const shownAs: Record<string, string> = isMac
  ? { Mod: '⌘', Shift: '⇧', Enter: '↵', Delete: '⌫' }
  : { Mod: 'Ctrl', Delete: 'Del' }

export function keyNames(shortcut: string): string[] {
  return shortcut.split('+').map((name) => shownAs[name] ?? name)
}

export function matches(shortcut: string, press: KeyPress): boolean {
  const names = shortcut.split('+')
  const key = names.at(-1)!
  const pressed = press.key === 'Backspace' ? 'Delete' : press.key
  // Some keyboards need Shift to reach a digit or a mark.
  const ignoresShift = !/^[A-Z]/.test(key)
  return (
    pressed.toLowerCase() === key.toLowerCase() &&
    names.includes('Mod') === (press.ctrlKey || press.metaKey) &&
    (ignoresShift || names.includes('Shift') === press.shiftKey) &&
    !press.altKey
  )
}
