import { basename } from 'node:path'
import type { interopMethods } from '#shared/api/interop'
import type { ParsedInput } from '#shared/api'
import { resolveRound } from '#shared/contest/rounds'
import { withQueue } from '../../runtime/cluster/with-queue'
import { forgetDataset, listDatasets, openDataset } from '../../interop/datasets/library'
import { newDatasetFolder, writeDataset } from '../../interop/datasets/write'
import { archiveFile, membersOf } from '../../interop/export/archive'
import { archiveOf, entriesOf, submissionOf, type Submission } from '../../interop/export/submission'
import { writeSubmission } from '../../interop/export/write'
import { findHarness, installHarness } from '../../interop/harness/python'
import { runEstimator } from '../../experiments/run-estimator'
import { verify } from '../../experiments/verify'
import { importReport } from '../../interop/reports/import'
import { catalogueFor } from '../../own-blocks/recorded'
import { designOf } from '../../runtime/design'
import { unwatched } from '../../runtime/jobs'
import { resolveSuite, truthOf } from '../../experiments/suites'
import type { Handlers, Host } from './handler'

function submission({ pipeline, round }: ParsedInput<'planExport'>, host: Host): Submission {
  return submissionOf(designOf(pipeline, resolveRound(round), catalogueFor(host, pipeline)))
}

export const interopHandlers: Handlers<typeof interopMethods> = {
  planExport: (design, host) => {
    const { source, checklist, files } = submission(design, host)
    return { source, checklist, archive: entriesOf(membersOf(files)) }
  },
  writeExport: ({ folder, overwrite, ...design }, host) =>
    writeSubmission(submission(design, host), folder, overwrite),
  packExport: (design, host) => ({
    name: archiveFile,
    base64: Buffer.from(archiveOf(submission(design, host))).toString('base64'),
  }),
  findHarness: (_, { home }) => findHarness(home),
  startHarnessInstall: (_, { home, jobs }) =>
    jobs.start('install', 'Install the official harness', (watcher) => installHarness(home, watcher)),
  startVerify: (request, host) =>
    host.jobs.start('verify', `Verify ${request.pipeline.name}`, (watcher) => verify(host, request, watcher)),

  listDatasets: (_, { store }) => listDatasets(store),
  startOpenDataset: (choice, host) =>
    host.jobs.start('dataset', `Open ${choice.source}`, (watcher) => openDataset(host, choice, watcher)),
  startWriteDataset: (request, host) => {
    const folder = newDatasetFolder(request.folder)
    return host.jobs.start('dataset', `Write ${basename(folder)}`, async (watcher) => {
      const { members } = await resolveSuite(host, request.suite, watcher)
      const truths = await withQueue(host, request.queue, watcher, (queued) =>
        truthOf(queued, members, request, watcher),
      )
      await writeDataset(host, folder, members, truths, watcher)
      return openDataset(host, { source: folder }, watcher)
    })
  },
  forgetDataset: ({ source, split }, host) => {
    forgetDataset(host, source, split)
    return null
  },

  importReport: async (saved, host) => {
    const { id, score } = await importReport(host, saved, unwatched)
    return {
      id,
      notices: score.notices.filter(({ kind }) => kind === 'report').map(({ message }) => message),
    }
  },
  startPythonRun: (request, host) =>
    host.jobs.start('run', basename(request.path), async (watcher) => {
      const { score, id } = await runEstimator(host, request, watcher)
      return { score, runId: id }
    }),
}
