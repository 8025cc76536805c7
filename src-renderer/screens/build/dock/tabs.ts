export const dockTabs = [
  { value: 'result', label: 'Result' },
  { value: 'cost', label: 'Cost' },
  { value: 'lines', label: 'By line' },
  { value: 'problems', label: 'Problems' },
  { value: 'python', label: 'Python' },
] as const

export type DockTab = (typeof dockTabs)[number]['value']
