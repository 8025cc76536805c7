/** What leaves Whetstone, and what comes in: submissions, datasets, reports and users' own estimators. */
import { z } from 'zod'
import { roundChoiceSchema } from '../contest/suite'
import { MAX_FILE_BYTES } from '../desktop'
import type { CheckItem } from '../meter/checklist'
import { pipelineSchema } from '../pipeline/file'
import type { Started } from './job'
import { nameSchema, noInput, returning } from './method'
import { conditionsSchema, type RunProgress } from './runs'
import { bakeRequestSchema } from './truth'

export interface FileEntry {
  name: string
  bytes: number
}

export interface ExportPlan {
  source: string
  checklist: CheckItem[]
  /** Exactly what the archive holds. */
  archive: FileEntry[]
}

export type Exported =
  | { state: 'written'; folder: string; files: FileEntry[] }
  /** Nothing was written, since these files are not as an export left them. */
  | { state: 'edited'; folder: string; edited: string[] }

export interface Harness {
  python: string
  whestbench: string
  flopscope: string
}

/** One figure or check, as we have it and as the official harness has it. */
export interface Reading {
  title: string
  ours: string
  theirs: string
  state: CheckItem['state']
  note?: string
}

export interface Verification {
  passed: boolean
  /** Of the design that was verified, as `check` gives it. */
  fingerprint: string
  harness: Harness
  readings: Reading[]
  mlps: {
    name: string
    flops: number
    mse: number
    whest: { flops: number; mse: number; wallSeconds: number; unmeteredSeconds: number }
  }[]
}

/** A dataset that has been opened or written here. */
export interface DatasetEntry {
  source: string
  split: string
  otherSplits: string[]
  width: number
  depth: number
  mlpCount: number
  protocol: string
  /** Null for the built-in seeds, which bring no truth. */
  truth: { samples: number; noiseFloor: number } | null
  /** On this machine: a folder's files, or what has been downloaded. */
  bytes: number
  notice?: string
}

const pathSchema = z.string().trim().min(1, 'give a path').max(4096)
const design = z.object({ pipeline: pipelineSchema, round: roundChoiceSchema })
const dataset = z.object({ source: pathSchema, split: z.string().max(100).optional() })

export const interopMethods = {
  planExport: returning<ExportPlan>()(design),
  /** Refuses a design whose checklist has a failure. */
  writeExport: returning<Exported>()(
    design.extend({ folder: pathSchema, overwrite: z.boolean().default(false) }),
  ),
  /** The archive alone, in base64, for a browser to save. */
  packExport: returning<{ name: string; base64: string }>()(design),
  findHarness: returning<Harness | null>()(noInput),
  /** Makes a virtual environment in Whetstone's home, with the official harness from PyPI. */
  startHarnessInstall: returning<Started<'install', Harness>>()(noInput),
  startVerify: returning<Started<'verify', Verification>>()(
    conditionsSchema.extend({ pipeline: pipelineSchema }),
  ),

  /** Newest first. */
  listDatasets: returning<DatasetEntry[]>()(noInput),
  /** Reads or downloads its small columns, and adds it to the list. */
  startOpenDataset: returning<Started<'dataset', DatasetEntry>>()(dataset),
  /** Bakes what truth is missing, and writes the suite as a dataset that `whest` reads. */
  startWriteDataset: returning<Started<'dataset', DatasetEntry>>()(
    bakeRequestSchema.extend({ folder: pathSchema }),
  ),
  /** Takes it off the list and deletes what was downloaded. A user's own folder is left alone. */
  forgetDataset: returning<null>()(dataset.required()),

  /** Gives the new run, and what the report contradicts or leaves unknown. */
  importReport: returning<{ id: number; notices: string[] }>()(
    z.object({ fileName: nameSchema, text: z.string().max(MAX_FILE_BYTES) }),
  ),
  startPythonRun: returning<Started<'run', RunProgress>>()(conditionsSchema.extend({ path: pathSchema })),
}
