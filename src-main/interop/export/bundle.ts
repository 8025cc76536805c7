/** A design's Python estimators, as its export holds them. */
import type { Catalogue } from '#shared/blocks/define'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { unmeasuredIn } from '#shared/meter/bill'
import { checkProgram, type CheckItem } from '#shared/meter/checklist'
import { describePipeline } from '#shared/pipeline/describe'
import type { Pipeline } from '#shared/pipeline/file'
import { codeKeyOf, pythonFileOf, withPythonFiles } from '#shared/pipeline/python'
import { bundleNames, type Bundled } from '#shared/python/bundled'
import { printEstimator, type PrintedEstimator } from '#shared/python/estimator'
import { billOn, type Design } from '../../runtime/design'
import { pythonIn, refuseUntrusted } from '../../runtime/python/estimator'
import type { NamedFile } from './archive'

interface Bundle {
  bundled: Bundled[]
  files: NamedFile[]
  /** Naming the bundled copies. */
  pipeline: Pipeline
}

function bundleOf({ program, pipeline }: Design): Bundle {
  refuseUntrusted(program)
  const names = bundleNames(pythonIn(program).map(({ block }) => block))
  const each = pythonIn(program).map(({ block: id, name: input, supplier: { source } }, at) => ({
    ...{ ...source, input, name: names[at] },
    block: pipeline.blocks.find((block) => block.id === id)!,
  }))
  // Python would load the first, and hand it to both.
  for (const [at, { hashes, entry, block }] of each.entries())
    for (const other of each.slice(0, at)) {
      const clash = Object.keys(hashes).find(
        (name) =>
          name.endsWith('.py') && name !== entry && (other.hashes[name] ?? hashes[name]) !== hashes[name],
      )
      if (clash)
        throw new UserError(
          `Blocks "${other.block.id}" and "${block.id}" each have a ${clash} of their own. Rename one.`,
        )
    }
  const pins = Object.entries(pipeline.code ?? {}).filter(
    ([key]) => !each.some(({ block }) => codeKeyOf(block) === key),
  )
  const copyOf = (file: string): string => {
    const copy = each.find(({ block }) => pythonFileOf(block) === file)
    return !copy ? file : copy.isLone ? `${copy.name}/${copy.entry}` : copy.name
  }
  return {
    bundled: each,
    files: each.flatMap(({ name: folder, files }) =>
      [...files].map(([name, data]) => ({ name: `${folder}/${name}`, data })),
    ),
    pipeline: withPythonFiles(
      { ...pipeline, code: pins.length > 0 ? Object.fromEntries(pins) : undefined },
      copyOf,
    ),
  }
}

/** Its estimator.py, which names no path of this machine, and what goes with it. */
export function printDesign(
  design: Design,
  catalogue: Catalogue,
): Bundle & PrintedEstimator & { title: string } {
  const bundle = bundleOf(design)
  const about = describePipeline(bundle.pipeline, design.round, catalogue)
  return {
    ...bundle,
    ...printEstimator(design.program, design.round, about, bundle.bundled),
    title: about.name,
  }
}

/** With its Python estimators at their dearest so far. */
export function checkDesign(design: Design): CheckItem[] {
  const python = pythonIn(design.program)
  if (python.length === 0) return checkProgram(design)
  const item = { id: 'python', title: 'Python estimator', state: 'warn', block: python[0].block } as const
  const remedy =
    'Its imports, memory and times are not known here. To rehearse the export as the grader runs it, press Check, or give its archive to whetstone check.'
  const isMeasured = !unmeasuredIn(design.bill)
  const dearest = python.map(({ supplier }) => supplier.spent().toSorted((a, b) => b.flops - a.flops)[0])
  const bill = billOn(design, isMeasured ? [dearest] : [])
  const reading = isMeasured
    ? `billed at its dearest of ${formatCount(design.bill.measured![0].mlps, 'MLP')}`
    : 'not measured yet, which exporting does first'
  // The other figures cover our blocks alone, so they can fail the whole but not pass it.
  const isKnown = ({ id, state }: CheckItem): boolean =>
    state !== 'pass' || (isMeasured && (id === 'budget' || id === 'calls'))
  return [{ ...item, reading, remedy }, ...checkProgram({ ...design, bill }).filter(isKnown)]
}
