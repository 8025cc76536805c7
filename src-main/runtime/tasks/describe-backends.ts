import { z } from 'zod'
import { describeBackends } from '../../backends/index'
import { gpuLink } from './backend'
import { defineTask } from './task'

export default defineTask({
  input: z.null(),
  run: (_, context) => describeBackends({ gpu: gpuLink(context) }),
})
