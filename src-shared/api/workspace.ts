/** What the window remembers between starts, and what was deleted. */
import { z } from 'zod'
import { pipelineSchema } from '../pipeline/file'
import { idSchema, nameSchema, noInput, returning } from './method'

const settingSchema = z
  .json()
  .refine((value) => JSON.stringify(value).length <= 1_000_000, 'a setting holds at most 1 MB')
export type Setting = z.output<typeof settingSchema>

const draftToSaveSchema = z.object({
  id: nameSchema,
  pipeline: pipelineSchema,
  /** The file that it was opened from or saved to. */
  path: z.string().max(4096).nullable().default(null),
  /** It differs from that file, or from its preset. */
  isEdited: z.boolean().default(true),
  /** What is typed for it outside the pipeline, such as the next run's `hypothesis`. */
  fields: z.record(nameSchema, settingSchema).default({}),
  /** Its latest run, which is the parent of its next. */
  runId: idSchema.nullable().default(null),
  /** The page that writes it. */
  writer: nameSchema.default(''),
  /** The page that had written it last when this one opened it. */
  after: nameSchema.default(''),
  /** The caller has it open, until it opens another or goes away. */
  isOpen: z.boolean().default(false),
})
export type DraftToSave = z.output<typeof draftToSaveSchema>

/** A pipeline being edited, saved on every change so that no crash loses it. */
export interface Draft extends Omit<DraftToSave, 'after' | 'isOpen'> {
  updatedAt: string
  isOpenElsewhere: boolean
}

export type SavedDraft = Pick<Draft, 'id' | 'runId'>

export const DELETIONS_KEPT_DAYS = 30

/** What every method that deletes gives back. */
export interface Deletion {
  id: number
  /** What went, such as "run 3 (champion)". */
  label: string
  deletedAt: string
}

export const workspaceMethods = {
  /** Newest first. */
  listDrafts: returning<Draft[]>()(noInput),
  /** Where another page has that draft open or has changed it, this one gets a new id. */
  saveDraft: returning<SavedDraft>()(draftToSaveSchema),
  deleteDrafts: returning<Deletion>()(z.object({ ids: z.array(nameSchema).max(1_000) })),
  /** Newest first. */
  listDeletions: returning<Deletion[]>()(noInput),
  /** Brings back what a deletion took: by default, the latest. */
  undoDeletion: returning<Deletion>()(z.object({ id: idSchema.optional() })),
  getSettings: returning<Record<string, Setting>>()(noInput),
  /** Null removes the setting. */
  setSetting: returning<null>()(z.object({ key: nameSchema, value: settingSchema })),
}
