/** A sentence cut around its numbers such as 1.96e-8, which are the odd-numbered parts. */
export function splitAtExponents(text: string): string[] {
  return text.split(/(\d[\d.]*e-\d+)/)
}
