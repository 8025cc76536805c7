/** A block's ports and values in words, for the command line and the reference. */
import { formatNumber } from '../format'
import type { ParameterDeclaration, PortDeclaration } from './declaration'

export function describePorts(ports: readonly PortDeclaration[]): string {
  const described = ports.map(({ name, type, optional }) => {
    const remarks = [name !== type && type, optional && 'optional'].filter(Boolean)
    return remarks.length > 0 ? `${name} (${remarks.join(', ')})` : name
  })
  return described.join(', ') || 'none'
}

export function describeValues({ kind, choices, minimum, maximum }: ParameterDeclaration): string {
  if (choices) return choices.join(', ')
  if (kind === 'boolean') return 'true, false'
  if (kind === 'array') return 'an array, from an .npz or from training; or start'
  const bound = (word: string, value?: number): string =>
    value === undefined || Math.abs(value) >= Number.MAX_SAFE_INTEGER ? '' : ` ${word} ${formatNumber(value)}`
  return `${kind === 'integer' ? 'whole number' : kind}${bound('from', minimum)}${bound('to', maximum)}`
}
