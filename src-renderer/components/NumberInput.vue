<!-- Reads 1e6, 2^20 and 10%. It commits on Enter or on leaving, and never what it cannot read. -->
<script setup lang="ts">
import { computed, onBeforeUnmount, onDeactivated, ref, useTemplateRef, watch } from 'vue'
import { formatNumber, parseNumber } from '#shared/format'
import { toast } from '../stores/toasts'
import { nameOf } from './faults'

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

const field = useTemplateRef('field')
const typed = ref<string | null>(null)
const fault = ref<string | null>(null)
/** Read while it is on the page, where alone it has a label. */
let name = ''
const held = computed(() => (value.value === undefined ? '' : formatNumber(value.value, 16)))
const text = computed(() => typed.value ?? held.value)
/** A field that cut a long number off would hide its exponent. */
const minWidth = computed(() => `calc(${held.value.length}ch + 18px)`)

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
  if (fault.value) return void (name = nameOf(field.value!))
  value.value = number ?? undefined
  typed.value = null
}

function revert(): void {
  typed.value = fault.value = null
}

/** Out of sight it could hold nothing up, so it goes back to the value in force, and says so. */
function leave(): void {
  const reason = fault.value
  revert()
  if (reason) toast(`${name} stays ${text.value || 'empty'}. ${reason}`, { tone: 'warning' })
}

onDeactivated(leave)
onBeforeUnmount(leave)
watch(value, revert)
watch(fault, (message) => emit('fault', message))
</script>

<template>
  <input
    ref="field"
    class="input number"
    inputmode="decimal"
    autocomplete="off"
    spellcheck="false"
    :value="text"
    :style="{ minWidth }"
    :aria-invalid="fault ? true : undefined"
    :data-fault="fault ?? undefined"
    :data-tip="fault ?? undefined"
    @input="typed = ($event.target as HTMLInputElement).value"
    @blur="commit"
    @keydown.enter="commit"
    @keydown.esc="revert"
  />
</template>
