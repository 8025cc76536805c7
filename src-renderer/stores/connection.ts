import { ref } from 'vue'
import { onConnection, type Connection } from '../bridge'

/** The page's link to the engine, as last reported. */
export const connection = ref<Connection>('restored')
onConnection((state) => (connection.value = state))
