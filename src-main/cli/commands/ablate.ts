import type { Command } from 'commander'
import type { AblatedChange, Ablation } from '#shared/api/studies'
import { formatFactor, formatPercent } from '#shared/format'
import { changeText } from '#shared/pipeline/changes'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { print, printable, table } from '../output'
import { pairingCells } from '../pairing-output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { headlineJson } from '../run-json'
import { scoreText } from '../run-output'
import { withEngine } from '../session'

type Options = PipelineOptions & ConditionOptions & { only?: string[] }

function changeJson({ change, ratio, interval, outcome, mseRatio, failure, score }: AblatedChange): object {
  return {
    ...{ change: changeText(change), block: change.block, ratio, interval, outcome, failure },
    compute_utilization: score.utilization,
    mse_ratio: mseRatio,
    ...headlineJson(score),
  }
}

function ablationJson({ id, whole, basis, changes, impossible, notices }: Ablation): object {
  return {
    ...{ study_id: id, basis },
    whole: { compute_utilization: whole.utilization, ...headlineJson(whole) },
    changes: changes.map(changeJson),
    impossible: impossible.map(({ change, problem }) => ({ change: changeText(change), problem })),
    notices: notices.map(({ message }) => message),
  }
}

function ablationText({ request, whole, basis, changes, impossible, notices }: Ablation): string[] {
  const rows = changes.map((each) => {
    const [ratio, interval, outcome] = pairingCells(each)
    return [
      changeText(each.change),
      ratio,
      interval,
      formatFactor(each.mseRatio),
      formatPercent(each.score.utilization),
      each.failure ? `fails: ${each.failure}` : outcome,
    ]
  })
  const isUndecided = changes.some(({ outcome }) => outcome === 'too-close')
  const remarks = [
    rows.length > 0 &&
      "Ratios are over the whole's: above 1, the change does harm. All the intervals hold together, 95% of the time.",
    isUndecided && 'More MLPs (--n-mlps) or fewer blocks (--only) narrow them.',
    impossible.length > 0 &&
      `These leave no valid pipeline: ${impossible.map(({ change }) => changeText(change)).join(', ')}.`,
    ...notices.map(({ message }) => message),
  ]
  return [
    `${printable(request.pipeline.name)} scores ${scoreText(whole)} at ${formatPercent(whole.utilization)} of the budget. ${basis}`,
    rows.length > 0
      ? table(['change', '>score ratio', 'interval', '>MSE ratio', '>C/B', ''], rows)
      : 'It has no block that can be bypassed, and no switch.',
    remarks.filter(Boolean).join('\n'),
  ]
}

export default function define(command: Command): void {
  addConditionOptions(addPipelineArgument(command))
    .description('bypass each block and flip each switch, and pair each change with the whole')
    .option('--only <block,…>', 'change these blocks alone', (text, earlier: string[] = []) => [
      ...earlier,
      ...text.split(',').map((id) => id.trim()),
    ])
    .action(async (source: string, options: Options) => {
      const ablation = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        const { only, queue } = options
        return session.finish(
          session.call('startAblate', { ...conditionsOf({ ...options, ...round }), pipeline, only, queue }),
        )
      })
      print(options, ablationJson(ablation), () => ablationText(ablation))
    })
}
