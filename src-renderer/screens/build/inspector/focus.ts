import { nextTick } from 'vue'

/** Moves the focus to a parameter or an input in the inspector, or else to its first field. */
export async function focusField({
  parameter,
  port,
}: { parameter?: string; port?: string } = {}): Promise<void> {
  await nextTick()
  const inspector = document.getElementById('inspector')!
  const wanted = parameter ? `parameter:${parameter}` : `input:${port}`
  const field =
    inspector.querySelector(`[data-field="${CSS.escape(wanted)}"]`) ?? inspector.querySelector('[data-field]')
  const within = field ?? inspector
  ;(within.querySelector<HTMLElement>('input, select, textarea') ?? within.querySelector('button'))?.focus()
}
