<!-- Reads 1e6, 2^20 and 10%. It commits on Enter or on leaving, and never what it cannot read. -->
<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { formatNumber, parseNumber } from '#shared/format'

const props = defineProps<{
  min?: number
  max?: number
  integer?: boolean
  optional?: boolean
  /** The number is a percentage, so `10%` is 10. */
  percent?: boolean
}>()
/** Undefined is an empty field, which only an optional one commits. */
const value = defineModel<number | undefined>()
const emit = defineEmits<{ fault: [message: string | null] }>()

const typed = ref<string | null>(null)
const fault = ref<string | null>(null)
const text = computed(() => typed.value ?? (value.value === undefined ? '' : formatNumber(value.value, 16)))

function faultOf(number: number | null): string | null {
  if (number === null) return 'Type a number, such as 0.5, 1e6 or 2^20.'
  if (props.integer && !Number.isInteger(number)) return 'Type a whole number.'
  if (number < (props.min ?? -Infinity)) return `The least allowed is ${formatNumber(props.min)}.`
  if (number > (props.max ?? Infinity)) return `The most allowed is ${formatNumber(props.max)}.`
  return null
}

function commit(): void {
  if (typed.value === null) return
  const isCleared = props.optional && typed.value.trim() === ''
  const number = parseNumber(props.percent ? typed.value.replace('%', '') : typed.value)
  fault.value = isCleared ? null : faultOf(number)
  if (fault.value) return
  value.value = number ?? undefined
  typed.value = null
}

function revert(): void {
  typed.value = fault.value = null
}

watch(value, revert)
watch(fault, (message) => emit('fault', message))
</script>

<template>
  <input
    class="input number"
    inputmode="decimal"
    autocomplete="off"
    spellcheck="false"
    :value="text"
    :aria-invalid="fault ? true : undefined"
    :data-tip="fault ?? undefined"
    @input="typed = ($event.target as HTMLInputElement).value"
    @blur="commit"
    @keydown.enter="commit"
    @keydown.esc="revert"
  />
</template>
