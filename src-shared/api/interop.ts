/** What leaves Whetstone, and what comes in: submissions, datasets and reports. */
import { z } from 'zod'
import type { NextSteps } from '../contest/official'
import type { Round } from '../contest/rounds'
import { roundChoiceSchema } from '../contest/suite'
import { MAX_FILE_BYTES } from '../desktop'
import type { CheckItem } from '../meter/checklist'
import type { Started } from './job'
import { noInput, returning } from './method'
import { notebookSchema, runRequestSchema } from './runs'

export interface FileEntry {
  name: string
  bytes: number
}

export interface ExportPlan extends NextSteps {
  /** What it is and which round it is for, as its docstring begins. */
  title: string
  round: Round
  flops: number
  calls: number
  source: string
  /** The text of pipeline.json. */
  pipeline: string
  /** It has no `trial` until the design has been run, which writing an export does first. */
  checklist: CheckItem[]
  /** Exactly what the archive holds. */
  archive: FileEntry[]
  /** Changes with the round, and with any byte of the archive's files. */
  stamp: string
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
  /** It holds only for a plan with the same. */
  stamp: string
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

/** In the refusal of a report, for a front to ask for the round. */
export const NEEDS_ROUND = 'has no run_config, so it does not tell its round.'

const pathSchema = z.string().trim().min(1, 'give a path').max(4096)
const dataset = z.object({ source: pathSchema, split: z.string().max(100).optional() })

/** The suite gives the round, the MLP that the design is tried on, and those that Verify runs. */
export const exportRequestSchema = runRequestSchema.extend({
  /** Left out, nothing is written. */
  folder: pathSchema.optional(),
  /** Even files that an export did not leave as they are. */
  overwrite: z.boolean().default(false),
  verify: z.boolean().default(false),
})
export type ExportRequest = z.output<typeof exportRequestSchema>

export interface ExportReport extends ExportPlan {
  exported: Exported | null
  verification: Verification | null
}

export const interopMethods = {
  planExport: returning<ExportPlan>()(runRequestSchema),
  /** These two refuse a design whose checklist has a failure. They wait for no job. */
  writeExport: returning<Exported>()(exportRequestSchema.omit({ verify: true }).required({ folder: true })),
  /** The archive alone, in base64, for a browser to save. */
  packExport: returning<{ name: string; base64: string }>()(runRequestSchema),
  findHarness: returning<Harness | null>()(noInput),
  /** Makes a virtual environment in Whetstone's home, with the official harness from PyPI. */
  startHarnessInstall: returning<Started<'install', Harness>>()(noInput),
  startVerify: returning<Started<'verify', Verification>>()(runRequestSchema),

  /** Newest first. */
  listDatasets: returning<DatasetEntry[]>()(noInput),
  /** Reads or downloads its small columns, and adds it to the list. */
  startOpenDataset: returning<Started<'dataset', DatasetEntry>>()(dataset),
  /** Takes it off the list and deletes what was downloaded. A user's own folder is left alone. */
  forgetDataset: returning<null>()(dataset.required()),

  /** Gives the new run, and what the report contradicts or leaves unknown. */
  importReport: returning<{ id: number; notices: string[] }>()(
    notebookSchema.partial().extend({
      fileName: z.string().max(4096),
      text: z.string().max(MAX_FILE_BYTES),
      /** These two are for a report with no run_config. Its MLPs are found in the dataset by their names. */
      round: roundChoiceSchema.optional(),
      dataset: dataset.optional(),
    }),
  ),
}
