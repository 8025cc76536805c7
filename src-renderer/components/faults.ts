/** A field that could not take what was typed in it carries the reason in `data-fault`. */
import { UserError } from '#shared/errors'

/** The first such field in view. */
export function redField(within: ParentNode = document): HTMLInputElement | undefined {
  const marked = [...within.querySelectorAll('[data-fault]')].find((each) => each.checkVisibility())
  return (marked?.querySelector('input, textarea, select') ?? marked) as HTMLInputElement | undefined
}

export function nameOf(field: HTMLInputElement): string {
  return `“${field.ariaLabel ?? field.labels?.[0]?.textContent.trim() ?? 'The red field'}”`
}

/** Work that starts now would use the value from before, which is not what the user sees. */
export function refuseRedFields(): void {
  const field = redField()
  if (!field) return
  field.focus()
  const { fault } = field.closest<HTMLElement>('[data-fault]')!.dataset
  throw new UserError(`Nothing was started. ${nameOf(field)}: ${fault}`)
}
