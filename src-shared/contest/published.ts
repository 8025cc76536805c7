/** Scores that others have published, drawn as marks on the cost-error frontier. */

export interface PublishedScore {
  round: 'phase1' | 'phase2'
  author: string
  method: string
  mse: number
  /** C/B */
  utilization: number
  score: number
  /** A GitHub repository, or a thread of discourse.aicrowd.com. */
  source: string
}

export const publishedCaveat =
  "Published by their authors or read from the leaderboard at second hand, and measured on other MLPs: the grader's 50 public networks."

type Row = [author: string, method: string, mse: number, utilization: number, score: number, source: string]

const phase1: Row[] = [
  ['ednacob', 'undisclosed', 3.63e-8, 0.508, 1.845e-8, 'leaderboard'],
  ['marius_binner', 'Kerdock, pruning, Strassen', 2e-7, 0.42, 8.55e-8, 'forum 18166'],
  ['Puffi', 'Kerdock, control variate, pruning', 1.89e-7, 0.48, 9.09e-8, 'forum 18175'],
  ['kaileh57', 'rotated Kerdock, pruning', 2.088e-7, 0.46, 9.686e-8, 'forum 18171'],
  [
    'A. Bulzan',
    'Kerdock, moment repairs',
    2.207e-7,
    0.517,
    1.143e-7,
    'AndreiBulzan/arc-whitebox-submission-and-documentation',
  ],
  ['S. Nygaard', 'Kerdock, Winograd', 2.416e-7, 0.642, 1.55e-7, 'SkyeNygaard/arc-whitebox'],
  ['SOX', 'Sobol points, pruning', 2.18e-7, 0.734, 1.6e-7, 'Xieyangxinyu/whest-kprop-experiments'],
]

const phase2: Row[] = [
  [
    'marius_binner',
    'cumulant chain, learned heads',
    1.1e-8,
    0.12,
    1.295e-9,
    'marbinner/arc-whitebox-challenge-2026-submission-marius-binner',
  ],
  [
    'mliston',
    'cumulant chain, learned corrector',
    1.289e-8,
    0.1087,
    1.401e-9,
    'mattliston/arc-whitebox-estimation-challenge',
  ],
  [
    'Puffi',
    'cumulant chain, nothing fitted',
    1.2106e-8,
    0.1536,
    1.861e-9,
    'Saladino93/arcwhitebox_phase_2_puffi',
  ],
  ['A. Kuznetsov', 'third-cumulant chain', 2.032e-8, 0.183, 3.736e-9, 'Arty-Kuznetsov/arc-whitebox-k3-chain'],
  ['504aldo', 'third-cumulant chain', 2.13e-8, 0.253, 5.4e-9, '504aldo/whest-p2-cumulant-k3'],
  ['starter kit', 'covariance propagation', 3.93e-6, 0.0235, 3.93e-7, 'forum 18198'],
]

function marks(round: PublishedScore['round'], rows: Row[]): PublishedScore[] {
  return rows.map(([author, method, mse, utilization, score, source]) => ({
    round,
    author,
    method,
    mse,
    utilization,
    score,
    source,
  }))
}

export const publishedScores = [...marks('phase1', phase1), ...marks('phase2', phase2)]
