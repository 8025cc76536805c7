// Ruff's rules and format for the Python that ships. With `--write`, it formats the files.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PositionEncoding, Workspace, type Diagnostic } from '@astral-sh/ruff-wasm-nodejs'

const folder = 'resources/python'
const settings = {
  'target-version': 'py310',
  'line-length': 110,
  // flopscope's client and the estimator's own objects have no types to name.
  lint: { select: ['E', 'W', 'F', 'B', 'I', 'UP', 'SIM', 'ANN', 'RUF'], ignore: ['ANN401'] },
}
const ruff = new Workspace(settings, PositionEncoding.Utf16)

for (const name of readdirSync(folder).filter((name) => name.endsWith('.py'))) {
  const path = join(folder, name)
  if (process.argv.includes('--write')) writeFileSync(path, ruff.format(readFileSync(path, 'utf8')))
  const text = readFileSync(path, 'utf8')
  const faults = (ruff.check(text) as Diagnostic[]).map(
    ({ start_location: { row }, code, message }) => `${path}:${row} ${code} ${message}`,
  )
  if (ruff.format(text) !== text) faults.push(`${path} is not formatted. Run npm run format.`)
  for (const fault of faults) console.error(fault)
  if (faults.length > 0) process.exitCode = 1
}
