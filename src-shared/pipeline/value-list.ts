/** Names and formulas as users list them: parted by line breaks, and by commas outside brackets. */
export function splitValues(text: string): string[] {
  let depth = 0
  const lines = text.replace(/[(),]/g, (mark) => {
    depth += Number(mark === '(') - Number(mark === ')')
    return mark === ',' && depth <= 0 ? '\n' : mark
  })
  return lines.split('\n').flatMap((line) => line.trim() || [])
}
