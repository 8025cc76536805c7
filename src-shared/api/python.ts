/** Users' own Python estimators. As pipelines of one `python-estimator` block, they also go to every other topic. */
import { z } from 'zod'
import type { Pipeline } from '../pipeline/file'
import { returning } from './method'

export const pythonMethods = {
  /** The pipeline that a .py file, a folder or a .tar.gz stands for. Naming it lets it run, until the engine ends. */
  openPython: returning<Pipeline>()(z.object({ path: z.string().trim().min(1, 'give a path').max(2000) })),
}
