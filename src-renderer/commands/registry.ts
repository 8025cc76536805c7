/** One list of commands lies behind the palette, the menus, the buttons and the shortcuts. */
import { computed, onActivated, onDeactivated, onScopeDispose, shallowReactive, type Component } from 'vue'
import { attempt, toast } from '../stores/toasts'
import { matches } from './shortcut'

export interface Action {
  title: string
  icon?: Component
  /** Such as `Mod+Shift+S`. */
  keys?: string
  /** Why it cannot run now. */
  blocked?: string | null | false
  run: () => unknown
}

export interface Command extends Action {
  id: string
  /** A second shortcut, which is not shown. */
  otherKeys?: string
  /** Its shortcut also works in a text field. */
  whileTyping?: boolean
  /** Its shortcut reaches the page as another event, such as `paste`. */
  native?: boolean
}

const sources = shallowReactive(new Set<() => Command[]>())

export const commands = computed(() => [...sources].flatMap((source) => source()))

/** Offers commands while the calling component is on screen. `source` runs again when what it reads changes. */
export function useCommands(source: () => Command[]): void {
  sources.add(source)
  onActivated(() => sources.add(source))
  onDeactivated(() => sources.delete(source))
  onScopeDispose(() => sources.delete(source))
}

export function commandsNamed(...ids: string[]): Command[] {
  return ids.flatMap((id) => commands.value.find((command) => command.id === id) ?? [])
}

/** Runs an action or a command's id. What stops it is shown to the user. */
export function runCommand(which: Action | string): void {
  const action = typeof which === 'string' ? commandsNamed(which).at(0) : which
  if (action?.blocked) toast(action.blocked)
  else if (action) void attempt(action.run)
}

export function isTyping(target: EventTarget | null): boolean {
  return (
    target instanceof Element &&
    target.matches('textarea, input:not([type=range], [type=checkbox], [type=radio])')
  )
}

/** Leaving a field commits what was typed in it, which a command must see. */
export function commitTyping(): void {
  const field = document.activeElement as HTMLElement
  if (!isTyping(field)) return
  field.blur()
  field.focus()
}

export function runShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || !(event.target instanceof Element)) return
  const { target } = event
  // A list takes plain keys to find its options.
  const isChoosing = target.matches('select') && !event.ctrlKey && !event.metaKey
  const isElsewhere = isTyping(target) || isChoosing || target.closest('[role=dialog], [role=menu]') !== null
  const command = commands.value.find(
    ({ keys, otherKeys, whileTyping, native }) =>
      !native &&
      (whileTyping || !isElsewhere) &&
      [keys, otherKeys].some((each) => each && matches(each, event)),
  )
  if (!command) return
  event.preventDefault()
  // A key that is held runs, saves or opens once.
  if (event.repeat && command.whileTyping) return
  commitTyping()
  runCommand(command.id)
}
