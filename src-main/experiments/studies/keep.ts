/** A study is a record too: it keeps the source of its own blocks, and its arrays. */
import type { Studies, StudyKind } from '#shared/api/studies'
import { followingFiles, recordCode } from '../../own-blocks/recorded'
import type { Design } from '../../runtime/design'
import type { Services } from '../../runtime/services'
import { keepArraysOf } from '../../store/arrays'
import { keepStudyFiles } from '../../store/files'
import { listStudies, saveStudy } from '../../store/studies'
import type { Bench } from '../runs'

type Study = Studies[StudyKind]

function asOfToday<Each extends Study>(study: Each, home: string): Each {
  return { ...study, request: { ...study.request, pipeline: followingFiles(study.request.pipeline, home) } }
}

/** `design` is any of its variants. */
export function keepStudy<Kind extends StudyKind>(
  { store, home, emit }: Services,
  kind: Kind,
  study: Studies[Kind],
  { catalogueOf }: Bench,
  design: Design,
): Studies[Kind] {
  const {
    pipeline: { code },
    files,
  } = recordCode(design, catalogueOf(design.pipeline))
  const pipeline = { ...study.request.pipeline, code }
  const kept = store.transaction(() => {
    keepStudyFiles(store, files)
    keepArraysOf(store, pipeline)
    return saveStudy(store, kind, { ...study, request: { ...study.request, pipeline } })
  })
  // Later, when any transaction around this has ended.
  queueMicrotask(() => emit({ type: 'runs' }))
  return asOfToday(kept, home)
}

export function studiesOf<Kind extends StudyKind>({ store, home }: Services, kind: Kind): Studies[Kind][] {
  return listStudies(store, kind).map((study) => asOfToday(study, home))
}
