import { variedBy, type Studies, type StudyKind, type studyMethods } from '#shared/api/studies'
import { UserError } from '#shared/errors'
import { ablate } from '../../experiments/studies/ablate'
import { studiesOf } from '../../experiments/studies/keep'
import { checkScaling, scale } from '../../experiments/studies/scaling'
import { sweep } from '../../experiments/studies/sweep'
import { checkGrid } from '../../experiments/studies/variants'
import { undoable } from '../../store/deletions'
import { deleteStudy, listStudies } from '../../store/studies'
import { startJob, type Handlers } from './handler'

export const studyHandlers: Handlers<typeof studyMethods> = {
  startSweep: ({ queue, ...request }, host) => {
    checkGrid(host, request)
    return startJob(
      host,
      { kind: 'sweep', title: `Sweep ${variedBy(request).join(', ')}`, queue },
      (services, watcher) => sweep(services, request, watcher),
    )
  },

  startScale: ({ queue, ...request }, host) => {
    checkScaling(host, request)
    return startJob(
      host,
      { kind: 'scaling', title: `Scale ${request.pipeline.name}`, queue },
      (services, watcher) => scale(services, request, watcher),
    )
  },

  startAblate: ({ queue, ...request }, host) =>
    startJob(
      host,
      { kind: 'ablation', title: `Ablate ${request.pipeline.name}`, queue },
      (services, watcher) => ablate(services, request, watcher),
    ),

  listSweeps: (_, host) => studiesOf(host, 'sweep'),
  listScalings: (_, host) => studiesOf(host, 'scaling'),
  listAblations: (_, host) => studiesOf(host, 'ablation'),

  deleteStudy: ({ id }, { store, emit }) => {
    const find = <Kind extends StudyKind>(kind: Kind): Studies[Kind]['request'] | undefined =>
      listStudies(store, kind).find((study) => study.id === id)?.request
    const [swept, ablated] = [find('sweep') ?? find('scaling'), find('ablation')]
    const label = swept
      ? `the sweep of ${variedBy(swept).join(', ')} in ${swept.pipeline.name}`
      : ablated && `the ablation of ${ablated.pipeline.name}`
    if (!label) throw new UserError(`There is no study ${id}.`)
    const deletion = undoable(store, label, () => deleteStudy(store, id))
    emit({ type: 'runs' })
    return deletion
  },
}
