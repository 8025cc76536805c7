/** Where the contest's own data and tools are. */
import { rounds, type Round, type RoundName } from './rounds'

/** The release of the official harness that exports are tested against. */
export const WHESTBENCH_VERSION = '0.16.2'

const revisions: Record<RoundName, string> = { warmup: 'v1-warmup', phase1: 'v1-phase1', phase2: 'v2-phase2' }

export function officialDataset(round: RoundName): string {
  return `hf://aicrowd/arc-whestbench-public-2026@${revisions[round]}`
}

/** The options that make `whest run` follow a round's rules. A dataset sets the shape alone. */
export function whestRules(round: Round): string[] {
  const { flopBudget, lambdaFlopsPerSecond, wallLimitSeconds, residualLimitSeconds } = round
  const option = (name: string, value: number, usual: number): string[] =>
    value === usual ? [] : [name, String(value)]
  return [
    ...option('--flop-budget', flopBudget, rounds.phase2.flopBudget),
    ...option('--lambda-flops-per-second', lambdaFlopsPerSecond, rounds.phase2.lambdaFlopsPerSecond),
    ...option('--wall-time-limit', wallLimitSeconds, rounds.phase2.wallLimitSeconds),
    ...(residualLimitSeconds === null ? ['--no-residual-wall-time-limit'] : []),
  ]
}

/** The harness's subprocess runner has this limit on address space in every round, and no option for it. */
export const SUBPROCESS_BYTES = 8 * 2 ** 30

/** The subprocess runner, which is the closer to the grader, wherever an estimator of this size fits in it. */
export function runnerFor(bytes: number): 'subprocess' | 'local' {
  return bytes > SUBPROCESS_BYTES ? 'local' : 'subprocess'
}

/** `whest submit` has no option for a round. */
const gradedRound: RoundName = 'phase2'

export interface NextSteps {
  /** What to type in an export's folder. */
  commands: { purpose: string; command: string }[]
  /** Why they do not submit it. */
  notForSubmission: string | null
}

export function nextSteps(round: Round, memoryBytes: number): NextSteps {
  const { name, width, depth } = round
  const scoring = (...dataset: string[]): string =>
    [
      `whest run --estimator estimator.py --runner ${runnerFor(memoryBytes)} --dataset`,
      ...dataset,
      ...whestRules(round),
    ].join(' ')
  const commands = [
    { purpose: 'Check the estimator', command: 'whest validate --estimator estimator.py' },
    { purpose: 'Check the archive', command: 'whest validate-package submission.tar.gz' },
    ...(name === 'custom'
      ? [
          {
            purpose: 'Bake MLPs of this shape',
            command: `whest dataset bake --n-mlps 3 --n-samples 200000 --width ${width} --depth ${depth} --output mlps`,
          },
          { purpose: 'Score it', command: scoring('mlps') },
        ]
      : [
          {
            purpose: 'Score it on the public MLPs',
            command: scoring(officialDataset(name), '--split mini --n-mlps 3'),
          },
        ]),
  ]
  if (name === gradedRound) {
    const submit = { purpose: 'Submit it, after whest login', command: 'whest submit submission.tar.gz' }
    return { commands: [...commands, submit], notForSubmission: null }
  }
  const use =
    name === 'custom'
      ? 'A custom round is for quick trials and research'
      : 'This round has closed, and is for research and for comparing with its published scores'
  const graded = rounds[gradedRound]
  const isOtherShape = width !== graded.width || depth !== graded.depth
  const outcome = isOtherShape ? 'would score as mean propagation' : 'was not checked against its limits'
  return {
    commands,
    notForSubmission: `Do not submit this export. ${use}. The grader runs Phase 2, where this file ${outcome}. Export for Phase 2 to submit.`,
  }
}
