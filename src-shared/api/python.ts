/** Users' own Python estimators. As pipelines of one `python-estimator` block, they also go to every other topic. */
import { z } from 'zod'
import type { Round } from '../contest/rounds'
import type { Failure } from '../contest/score-types'
import { MAX_FILE_BYTES } from '../desktop'
import type { LineBill } from '../meter/by-line'
import type { Finding } from '../meter/call-groups'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
import type { Cost } from './design'
import type { Started } from './job'
import { nameSchema, noInput, returning } from './method'
import { runRequestSchema } from './runs'

/** A `python-estimator` block's files, as they are now. */
export interface PythonFiles {
  block: string
  path: string
  /** The one that would have to be trusted. */
  folder: string
  mayRun: boolean
  /** Of all its files, and of the Python ones alone. */
  digest: string
  codeDigest: string
  /** The Python ones, the entry first. None unless it may run. */
  texts: { file: string; text: string }[]
}

/** The split is that of the first MLP. */
export interface MeasuredEstimator extends LineBill {
  block: string
  digest: string
  mlps: { name: string; flops: number; calls: number; unmeteredSeconds: number; failure: Failure | null }[]
  /** Where it pays more than it need. */
  findings: Finding[]
  /** The end of what it printed. */
  printed: string
}

/** The bill is that of the first MLP. */
export interface Measurement extends Cost {
  estimators: MeasuredEstimator[]
}

export interface Rehearsal {
  round: Round
  /** Of the design that was rehearsed, as `check` gives it. */
  fingerprint: string
  /** No finding is an error. */
  passed: boolean
  /** Errors first. */
  findings: Finding[]
  /** As the grader's client and server measured them on one MLP, as far as it got. */
  measured: Partial<
    Record<
      'flops' | 'calls' | 'setupSeconds' | 'unmeteredSeconds' | 'largestArrayBytes' | 'peakBytes',
      number
    >
  >
}

const onMlps = runRequestSchema.pick({ pipeline: true, suite: true })

export const pythonMethods = {
  /** The pipeline that a .py file, a folder or a .tar.gz stands for. Naming it lets it run, until the engine ends. */
  openPython: returning<Pipeline>()(z.object({ path: z.string().trim().min(1, 'give a path').max(2000) })),
  /** The same for a file that is dropped on a browser, which gives no path. A copy is kept in Whetstone's folder. */
  openPythonCopy: returning<Pipeline>()(
    z.object({ name: nameSchema, base64: z.base64().max(1.4 * MAX_FILE_BYTES) }),
  ),
  /** It runs nothing, and leaves out a block whose files cannot be read. */
  pythonFiles: returning<PythonFiles[]>()(z.object({ pipeline: pipelineSchema })),
  /** Runs a pipeline's Python estimators on the suite, with no truth, and bills them by line. */
  startMeasure: returning<Started<'measure', Measurement>>()(
    onMlps.extend({ mostMlps: z.int().positive().optional() }),
  ),
  /** Whether flopscope's client and server are here. */
  hasGrader: returning<boolean>()(noInput),
  /** Would the grader fail it? A Python estimator alone is tried as it is, and any other pipeline as its export. */
  startRehearse: returning<Started<'rehearse', Rehearsal>>()(
    onMlps.extend({
      /** Even a Python estimator alone, which an export gives its helpers and float32 weights. */
      asExport: z.boolean().default(false),
      /** Lets it install the grader's client and server from PyPI, if they are not here. */
      install: z.boolean().default(false),
    }),
  ),
}
