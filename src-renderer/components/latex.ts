/** Sets equations that stand side by side one to a line, since the panes are narrow. */
export function stacked(latex: string): string {
  return `\\displaystyle ${latex.includes('\\begin') ? latex : latex.replace(/,?\s*\\qquad/g, '\\\\')}`
}
