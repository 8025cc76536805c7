import { defineStore } from 'pinia'
import { computed, ref } from 'vue'
import { api } from '../bridge'

/** The queue server whose workers may do the jobs. Its URL may hold a password, so it is never stored. */
export const useCluster = defineStore('cluster', () => {
  const server = ref<{ url: string; address: string } | null>(null)
  const isUsed = ref(false)
  /** For a request: undefined while jobs run on this machine. */
  const queue = computed(() => (isUsed.value ? server.value?.url : undefined))

  async function connect(url: string): Promise<void> {
    const { address } = await api.clusterStatus({ queue: url })
    server.value = { url, address }
    isUsed.value = true
  }

  function disconnect(): void {
    server.value = null
    isUsed.value = false
  }

  return { server, isUsed, queue, connect, disconnect }
})
