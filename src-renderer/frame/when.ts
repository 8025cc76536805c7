const format = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
})

/** An ISO time as the user's locale writes it. */
export function formatWhen(time: string): string {
  return format.format(new Date(time))
}
