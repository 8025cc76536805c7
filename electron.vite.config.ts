import { join } from 'node:path'
import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'electron-vite'
import type { Plugin } from 'vite'
import { digestOfSources } from './src-main/runtime/numerics.ts'
import { entries } from './src-main/paths.ts'

// Another folder at the top of the checkout, such as out-mine, keeps two builds apart.
const out = join(import.meta.dirname, process.env.WHETSTONE_OUT ?? 'out')
const inProject = (path: string): string => join(import.meta.dirname, path)

/** electron-vite declares `require` in any chunk that mentions it, which breaks one that has its own (fflate). */
const withoutRequireShim: Plugin = {
  name: 'without-require-shim',
  configResolved({ plugins }) {
    delete plugins.find(({ name }) => name === 'vite:esm-shim')?.renderChunk
  },
}

export default defineConfig({
  main: {
    plugins: [withoutRequireShim],
    define: {
      __dirname: 'import.meta.dirname',
      __filename: 'import.meta.filename',
      BUILT_NUMERICS: JSON.stringify(digestOfSources(import.meta.dirname)),
    },
    build: {
      outDir: join(out, 'main'),
      // Installed only so that an editor can type users' own blocks. Bundled, they load faster.
      externalizeDeps: { exclude: ['zod', 'jsep', 'lru-cache', 'watr'] },
      target: 'node20', // The command line runs these same files in plain Node.
      rolldownOptions: {
        input: Object.fromEntries(Object.entries(entries).map(([name, path]) => [name, inProject(path)])),
        // One flat folder, so that src-main/paths.ts finds the package from any chunk.
        output: { format: 'es', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
        external: ['bufferutil', 'utf-8-validate'], // Optional add-ons of ws.
      },
    },
  },
  preload: {
    build: {
      outDir: join(out, 'preload'),
      // A sandboxed page loads only one CommonJS file.
      rolldownOptions: { input: inProject('src-main/app/preload.ts'), output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: inProject('src-renderer'),
    plugins: [vue()],
    resolve: { alias: { '/gpu-page.ts': inProject('src-main/app/gpu-page.ts') } },
    build: {
      outDir: join(out, 'renderer'),
      emptyOutDir: true,
      minify: true,
      target: 'es2023', // `whetstone serve` shows the same files in any browser.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: {
        input: { index: inProject('src-renderer/index.html'), gpu: inProject('src-renderer/gpu.html') },
      },
    },
  },
})
