import { backendChoiceSchema } from '#shared/api/runs'
import { resolveBackend } from '../../backends/index'
import { gpuLink } from './backend'
import { defineTask } from './task'

/** A task, because a GPU driver may crash the process that asks it. */
export default defineTask({
  input: backendChoiceSchema,
  run: (choice, context) => resolveBackend(choice, { gpu: gpuLink(context) }),
})
