/** What ESLint cannot see one file at a time. Imports of types count. */
export default {
  forbidden: [
    { name: 'no-circle', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'theory-stands-alone',
      comment: "The chain's formulas know nothing of its optional terms or its savings.",
      severity: 'error',
      from: { path: 'cumulants/theory/' },
      to: { path: 'cumulants/(terms|savings)/' },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    includeOnly: '^src-shared/',
    exclude: '\\.test\\.ts$',
  },
}
