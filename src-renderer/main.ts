// First, since it sets zod up for the page's policy before any schema is defined.
import './bridge'
import './theme/base.css'
import { createPinia } from 'pinia'
import { createApp } from 'vue'
import { messageOf, UserError } from '#shared/errors'
import App from './App.vue'
import StartFailure from './frame/StartFailure.vue'
import { useCatalogue } from './stores/catalogue'
import { useDocument } from './stores/document'
import { useJobs } from './stores/jobs'
import { sendLeftOvers } from './stores/outbox'
import { useResult } from './stores/result'
import { loadSettings } from './stores/settings'
import { toastError } from './stores/toasts'

const app = createApp(App).use(createPinia())
// An error in any handler or watcher reaches the user as a toast.
app.config.errorHandler = (error) => {
  toastError(error)
  if (!(error instanceof UserError)) reportError(error)
}
window.addEventListener('unhandledrejection', ({ reason }) => toastError(reason))

try {
  await sendLeftOvers()
  await Promise.all([loadSettings(), useCatalogue().load(), useJobs().refresh()])
  await useDocument().restore()
  await useResult().reload()
  app.mount('#app')
} catch (error) {
  createApp(StartFailure, { message: messageOf(error) }).mount('#app')
}
