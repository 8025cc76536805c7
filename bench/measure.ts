// What benchmarks share: timing side by side, and printing the result.
import '../src-main/files/shipped-arrays'

type Work = () => unknown

/**
 * The median wall seconds of each piece of work. The pieces take turns, after one unmeasured turn each,
 * so that drift in the machine's speed falls on all alike.
 */
export async function timeSideBySide<Name extends string>(
  works: Record<Name, Work>,
  turns = 3,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Work>(works).map(([name, work]) => ({ name, work, seconds: [] as number[] }))
  for (const { work } of entries) await work()
  for (let turn = 0; turn < turns; turn++)
    for (const { work, seconds } of entries) seconds.push(await timeOnce(work))
  return Object.fromEntries(entries.map(({ name, seconds }) => [name, median(seconds)])) as Record<
    Name,
    number
  >
}

/** The wall seconds of one call. */
export async function timeOnce(work: Work): Promise<number> {
  const start = performance.now()
  await work()
  return (performance.now() - start) / 1000
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]
}

/** Prints rows as a Markdown table, with fractions to three significant digits. */
export function report(title: string, rows: Record<string, string | number>[]): void {
  const columns = Object.keys(rows[0])
  const cell = (value: string | number): string =>
    typeof value === 'number' && !Number.isInteger(value) ? value.toPrecision(3) : String(value)
  const lines = [
    columns,
    columns.map(() => '---'),
    ...rows.map((row) => columns.map((name) => cell(row[name]))),
  ]
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`)
}

/** The environment without settings that can hold OpenBLAS to an older processor's instructions. */
export const fairEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('OPENBLAS_')),
)
