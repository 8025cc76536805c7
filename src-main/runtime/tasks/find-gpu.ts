import { z } from 'zod'
import { dawn } from '../../backends/gpu/dawn'
import { gpuLink } from './backend'
import { defineTask } from './task'

/** A task, because a GPU driver may crash the process that asks it. It fails where there is no adapter. */
export default defineTask({
  input: z.null(),
  run: (_, context) => (gpuLink(context) ?? dawn).adapter(),
})
