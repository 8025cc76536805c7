/** Every task. Each is loaded when first needed, so a worker starts quickly. */
export const tasks = {
  predict: () => import('../runtime/tasks/predict'),
  python: () => import('../interop/python/task'),
  rehearse: () => import('../interop/python/rehearse'),
  findGpu: () => import('../runtime/tasks/find-gpu'),
  describeBackends: () => import('../runtime/tasks/describe-backends'),
  timeGpu: () => import('../runtime/tasks/time-gpu'),
  checkWeights: () => import('../interop/datasets/check-weights'),
  surveyNetworks: () => import('../interop/networks/survey'),
  writeShard: () => import('../interop/datasets/write-shard'),
  truthPilot: () => import('../truth/tasks/pilot'),
  truthPiece: () => import('../truth/tasks/piece'),
  truthOfficial: () => import('../truth/tasks/official'),
  learn: () => import('../experiments/training/task'),
  savings: () => import('../experiments/savings-task'),
  networkSample: () => import('../experiments/network/sample-task'),
  swaps: () => import('../experiments/explain/swap-task'),
}

type Table = typeof tasks

declare module '../runtime/tasks/index' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface Tasks extends Table {}
}
