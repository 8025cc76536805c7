<script setup lang="ts">
import { useDocument } from '../../stores/document'

const document = useDocument()
</script>

<template>
  <p>{{ document.pipeline.note }}</p>
</template>
