import { expect, test } from 'vitest'
import { rounds } from '#shared/contest/rounds'
import { compare } from '#shared/contest/comparison'
import { madeUpRun, trickyText } from '#test/runs'
import { reportHtml } from './report'
import { select } from './selection'
import { arrange, columnIds, firstView, shownColumns } from './table'

const all = [3, 1, 4, 2].map((size, at) =>
  madeUpRun(at + 1, {
    layerMse: [size * 1e-6],
    round: at % 2 ? rounds.phase2 : rounds.phase1,
    mark: at ? null : 'kept',
    note: at === 2 ? 'Tried a Rotation' : '',
  }),
)
const idsOf = (view, search = '', baseline) =>
  arrange(all, { ...firstView, ...view }, search, baseline).map(({ id }) => id)

test('the baseline stays on top under any sort or filter', () => {
  for (const sort of columnIds) {
    for (const descending of [false, true]) expect(idsOf({ sort, descending }, '', all[2])[0]).toBe(3)
  }
  expect(idsOf({ mark: 'kept' }, '', all[2])).toEqual([3, 1])
})

test('a ranking keeps rounds apart and names them', () => {
  expect(idsOf({ sort: 'score', descending: false })).toEqual([1, 3, 2, 4])
  expect(shownColumns(firstView, all, false).slice(0, 2)).toEqual(['name', 'round'])
  expect(shownColumns(firstView, [all[0], all[2]], false)).not.toContain('round')
})

test('a search takes every word, in any case, from names and notes', () => {
  expect(idsOf({}, ' rotation TRIED ')).toEqual([3])
  expect(idsOf({}, '#2')).toEqual([2])
  expect(idsOf({ round: 'phase2', mark: 'unmarked' })).toEqual([4, 2])
})

test('a click selects one row, a toggle adds or removes it, and a range keeps its anchor', () => {
  const rows = [9, 7, 5, 3]
  expect(select([9, 7], rows, 3, { extend: false, toggle: false })).toEqual([3])
  expect(select([9, 7], rows, 7, { extend: false, toggle: true })).toEqual([9])
  expect(select([5, 3], rows, 9, { extend: true, toggle: false })).toEqual([5, 7, 9])
  expect(select([], rows, 7, { extend: true, toggle: false })).toEqual([7])
})

test("a report needs no other file, has a section a round, and keeps users' text as text", () => {
  const runs = all.map((run) => ({
    ...run,
    name: trickyText,
    hypothesis: trickyText,
    note: '</p><script>1</script>',
  }))
  const html = reportHtml({
    runs,
    details: runs,
    comparison: null,
    standings: runs.slice(0, 2).map((run) => ({ ...compare([run, run]), runs: [run], others: [] })),
  })
  expect(html).not.toMatch(/<(img|script|link)|@import|url\((?!#)/)
  expect(html.match(/https?:[^"]*/g).filter((address) => !address.startsWith('http://www.w3.org/'))).toEqual(
    [],
  )
  expect(html).toContain('&lt;/p&gt;&lt;script&gt;1&lt;/script&gt;')
  expect(html.match(/<h2>Round: [^<]+/g)).toEqual(['<h2>Round: Phase 1', '<h2>Round: Phase 2'])
})
