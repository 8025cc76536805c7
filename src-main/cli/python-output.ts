/** What `cost` and `check` say of a Python estimator. */
import type { MeasuredEstimator, PythonFiles } from '#shared/api/python'
import { sum } from '#shared/contest/statistics'
import { formatCount, formatInteger, formatPercent, formatSeconds } from '#shared/format'
import { lineLabel, type Finding } from '#shared/meter/call-groups'
import { printable, table } from './output'

const mostLinesListed = 20

export function findingsText(findings: readonly Finding[]): string {
  return findings
    .map(({ level, file, line, message, remedy }) => {
      const place = [file, line].filter((part) => part !== null).join(':')
      return `${printable(`${place && `${place}: `}${level}: ${message}`)}\n  ${remedy}`
    })
    .join('\n')
}

export function measuredJson(estimators: readonly MeasuredEstimator[]): object {
  const all = <Row extends object>(rowsOf: (estimator: MeasuredEstimator) => Row[]): Row[] =>
    estimators.flatMap((estimator) => rowsOf(estimator).map((row) => ({ block: estimator.block, ...row })))
  const nested = <Row extends { withCalled: number }>({ withCalled, ...row }: Row): object => ({
    ...row,
    flops_with_called: withCalled,
  })
  return {
    by_line: all(({ byLine }) => byLine.map(nested)),
    by_function: all(({ byFunction }) => byFunction.map(nested)),
    by_file: all(({ byFile }) => byFile),
    by_namespace: all(({ byNamespace }) => byNamespace),
    findings: all(({ findings }) => findings),
    per_mlp: all(({ mlps }) =>
      mlps.map(({ name, flops, unmeteredSeconds, ...rest }) => ({
        ...{ mlp_name: name, flops_used: flops, ...rest },
        residual_wall_time_s: unmeteredSeconds,
      })),
    ),
  }
}

export function measuredText(estimator: MeasuredEstimator, files: readonly PythonFiles[]): string[] {
  const { texts = [] } = files.find(({ digest }) => digest === estimator.digest) ?? {}
  const textOf = (name: string, line: number): string =>
    texts.find(({ file }) => file === name)?.text.split('\n')[line - 1] ?? ''
  const { mlps, byLine, byFunction, byFile, byNamespace, findings, printed } = estimator
  const total = mlps[0].flops
  const cells = ({ flops, calls }: { flops: number; calls: number }): string[] => [
    formatInteger(flops),
    formatPercent(flops / Math.max(1, total)),
    formatInteger(calls),
  ]
  const headings = (first: string, ...last: string[]): string[] => [
    first,
    '>FLOPs',
    '>share',
    '>calls',
    ...last,
  ]
  const lines = byLine.filter(({ calls, flops }) => calls + flops > 0).sort((a, b) => b.flops - a.flops)
  const rest = lines.splice(mostLinesListed)
  const others = { flops: sum(rest.map(({ flops }) => flops)), calls: sum(rest.map(({ calls }) => calls)) }
  const lineRows = [
    ...lines.map((row) => [lineLabel(row), ...cells(row), textOf(row.file, row.line).trim().slice(0, 70)]),
    ...(rest.length > 0 ? [[formatCount(rest.length, 'other line'), ...cells(others), '']] : []),
  ]
  const functionRows = byFunction.map((row) => [
    byFile.length > 1 ? `${row.file}: ${row.function}` : row.function,
    ...cells(row),
    formatInteger(row.withCalled),
  ])
  const mlpRows = mlps
    .slice(0, mostLinesListed)
    .map(({ name, flops, calls, unmeteredSeconds, failure }) => [
      ...[name, formatInteger(flops), formatInteger(calls), formatSeconds(unmeteredSeconds)],
      failure ? `fails: ${failure.message}` : '',
    ])
  return [
    table(headings(`line, on ${mlps[0].name}`, ''), lineRows),
    byFunction.length > 1 ? table(headings('function', '>with what it calls'), functionRows) : '',
    byFile.length > 1
      ? table(
          headings('file'),
          byFile.map((row) => [row.file, ...cells(row)]),
        )
      : '',
    byNamespace.some(({ namespace }) => namespace)
      ? table(
          headings('namespace'),
          byNamespace.map((row) => [row.namespace ?? '(none)', ...cells(row)]),
        )
      : '',
    table(['measured on', '>FLOPs', '>calls', '>unmetered here', ''], mlpRows),
    findingsText(findings),
    printed.trim() &&
      `It printed:\n${printed
        .trim()
        .split('\n')
        .slice(-5)
        .map((line) => `  ${printable(line)}`)
        .join('\n')}`,
  ]
}
