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

/** What to type in an export's folder. */
export function submissionCommands(round: Round): { purpose: string; command: string }[] {
  const run = ['whest run --estimator estimator.py --runner subprocess --dataset']
  const { width, depth } = round
  const scoring =
    round.name === 'custom'
      ? [
          {
            purpose: 'Bake MLPs of this shape',
            command: `whest dataset bake --n-mlps 3 --n-samples 200000 --width ${width} --depth ${depth} --output mlps`,
          },
          { purpose: 'Score it', command: [...run, 'mlps', ...whestRules(round)].join(' ') },
        ]
      : [
          {
            purpose: 'Score it on the public MLPs',
            command: [
              ...run,
              officialDataset(round.name),
              '--split mini --n-mlps 3',
              ...whestRules(round),
            ].join(' '),
          },
          { purpose: 'Submit it, after whest login', command: 'whest submit submission.tar.gz' },
        ]
  return [
    { purpose: 'Check the estimator', command: 'whest validate --estimator estimator.py' },
    { purpose: 'Check the archive', command: 'whest validate-package submission.tar.gz' },
    ...scoring,
  ]
}
