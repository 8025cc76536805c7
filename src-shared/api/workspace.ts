/** What the window remembers between starts. */
import { z } from 'zod'
import { pipelineSchema, type Pipeline } from '../pipeline/file'
import { nameSchema, noInput, returning } from './method'

/** A pipeline being edited, saved on every change so that no crash loses it. */
export interface Draft {
  id: string
  pipeline: Pipeline
  /** The file that it was opened from or saved to. */
  path: string | null
  updatedAt: string
}

const settingSchema = z
  .json()
  .refine((value) => JSON.stringify(value).length <= 1_000_000, 'a setting holds at most 1 MB')
export type Setting = z.output<typeof settingSchema>

export const workspaceMethods = {
  /** Newest first. */
  listDrafts: returning<Draft[]>()(noInput),
  saveDraft: returning<null>()(
    z.object({
      id: nameSchema,
      pipeline: pipelineSchema,
      path: z.string().max(4096).nullable().default(null),
    }),
  ),
  deleteDraft: returning<null>()(z.object({ id: nameSchema })),
  getSettings: returning<Record<string, Setting>>()(noInput),
  /** Null removes the setting. */
  setSetting: returning<null>()(z.object({ key: nameSchema, value: settingSchema })),
}
