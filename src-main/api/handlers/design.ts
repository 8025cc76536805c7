import type { designMethods } from '#shared/api/design'
import { pathOf } from '#shared/api/method'
import { resolveRound } from '#shared/contest/rounds'
import { breakdown } from '#shared/meter/breakdown'
import { presets } from '#shared/pipeline/presets/index'
import { printDesign } from '../../interop/export/bundle'
import { ownBlocks } from '../../own-blocks/index'
import { catalogueFor, recordedBlocks } from '../../own-blocks/recorded'
import { check, designOf, refuseUnmeasured } from '../../runtime/design'
import { diagnose } from '../../experiments/doctor'
import { fitToBudget } from '../../experiments/fit-to-budget'
import { savingsOf } from '../../experiments/savings'
import type { Handlers } from './handler'

export const designHandlers: Handlers<typeof designMethods> = {
  catalogue: ({ pipeline }, host) => {
    const { catalogue, faults } = ownBlocks(host.home)
    const blocks = pipeline ? catalogueFor(host, pipeline) : catalogue
    return {
      blocks: [...blocks.values()].map(({ declaration }) => declaration),
      faults,
      presets: [...presets],
    }
  },

  check: ({ pipeline, round }, host) => {
    const checked = check(pipeline, resolveRound(round), catalogueFor(host, pipeline))
    return { ...checked, problems: [...checked.problems, ...recordedBlocks(pipeline, host.home)] }
  },

  cost: ({ pipeline, round: choice }, host) => {
    const { program, round, bill } = designOf(pipeline, resolveRound(choice), catalogueFor(host, pipeline))
    refuseUnmeasured(bill)
    return { round, bill, parts: breakdown(program, round, bill) }
  },

  // A page's meter must not wait for the traces. A script has no meter, and may have blocks that no worker knows.
  savings: ({ pipeline, round }, host, page) =>
    page === null
      ? savingsOf(pipeline, resolveRound(round), catalogueFor(host, pipeline))
      : host.pool.run('savings', { pipeline, round, home: host.home }, { urgent: true }),

  fitToBudget: ({ pipeline, round, utilization, ...parameter }, host) =>
    fitToBudget(pipeline, resolveRound(round), catalogueFor(host, pipeline), pathOf(parameter), utilization),

  python: ({ pipeline, round: choice }, host) => {
    const catalogue = catalogueFor(host, pipeline)
    return { source: printDesign(designOf(pipeline, resolveRound(choice), catalogue), catalogue).source }
  },

  doctor: (_, host) => diagnose(host),
}
