// Charts, formulas and the canvas position their parts with inline styles; nothing else may be inline.
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
]

/** Sent with every file of the UI, in the desktop app and in a browser. */
export const pageHeaders = {
  'Content-Security-Policy': POLICY.join('; '),
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
}

/** The hidden GPU page shows nothing and takes no text, and makes its random draws in WebAssembly. */
export const gpuPageHeaders = {
  ...pageHeaders,
  'Content-Security-Policy': POLICY.join('; ').replace("script-src 'self'", "$& 'wasm-unsafe-eval'"),
}
