import { z } from 'zod'
import { resolveRound } from '#shared/contest/rounds'
import { roundChoiceSchema } from '#shared/contest/suite'
import { pipelineSchema } from '#shared/pipeline/file'
import { catalogueFor } from '../own-blocks/recorded'
import { defineTask } from '../runtime/tasks/task'
import { offerArraysOf } from '../store/arrays'
import { openStore } from '../store/store'
import { savingsOf } from './savings'

export default defineTask({
  input: z.object({ pipeline: pipelineSchema, round: roundChoiceSchema, home: z.string() }),
  run({ pipeline, round, home }) {
    const store = openStore(home)
    const withdrawArrays = offerArraysOf(store)
    try {
      return savingsOf(pipeline, resolveRound(round), catalogueFor({ home, store }, pipeline))
    } finally {
      withdrawArrays()
      store.close()
    }
  },
})
