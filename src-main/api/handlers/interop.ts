import type { interopMethods } from '#shared/api/interop'
import { forgetDataset, listDatasets, openDataset } from '../../interop/datasets/library'
import { archiveFile } from '../../interop/export/archive'
import { findHarness, installHarness } from '../../interop/harness/python'
import { exportPipeline, packExport, planExport } from '../../experiments/export'
import { importReport } from '../../interop/reports/import'
import { unwatched } from '../../runtime/jobs'
import type { Handlers } from './handler'

export const interopHandlers: Handlers<typeof interopMethods> = {
  planExport: (request, host) => planExport(host, request),
  writeExport: async (request, host) =>
    (await exportPipeline(host, { ...request, verify: false }, unwatched)).exported!,
  packExport: async (request, host) => ({
    name: archiveFile,
    base64: Buffer.from(await packExport(host, request)).toString('base64'),
  }),
  findHarness: (_, { home }) => findHarness(home),
  startHarnessInstall: (_, { home, jobs }) =>
    jobs.start('install', 'Install the official harness', (watcher) => installHarness(home, watcher)),
  startVerify: (request, host) =>
    host.jobs.start(
      'verify',
      `Verify ${request.pipeline.name}`,
      async (watcher) =>
        (await exportPipeline(host, { ...request, overwrite: false, verify: true }, watcher)).verification!,
    ),

  listDatasets: (_, { store }) => listDatasets(store),
  startOpenDataset: (choice, host) =>
    host.jobs.start('dataset', `Open ${choice.source}`, (watcher) => openDataset(host, choice, watcher)),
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
}
