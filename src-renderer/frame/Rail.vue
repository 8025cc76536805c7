<script setup lang="ts">
import { Command, Moon, Sun } from '@lucide/vue'
import Button from '../components/Button.vue'
import { screens } from '../screens'
import { useCurrentScreen } from '../stores/navigation'
import { overlays } from '../stores/overlays'
import { useTheme } from '../stores/theme'

const current = useCurrentScreen()
const theme = useTheme()
</script>

<template>
  <nav aria-label="Screens">
    <button
      v-for="(screen, id) in screens"
      :key="id"
      class="screen"
      :aria-current="id === current ? 'page' : undefined"
      @click="current = id"
    >
      <span><component :is="screen.icon" :size="18" aria-hidden="true" /></span>
      {{ screen.title }}
    </button>
    <span class="grow" />
    <Button
      variant="ghost"
      :icon="Command"
      label="Command palette"
      keys="Mod+K"
      @click="overlays.commands = true"
    />
    <Button
      variant="ghost"
      :icon="theme.resolved === 'dark' ? Sun : Moon"
      :label="theme.resolved === 'dark' ? 'Light theme' : 'Dark theme'"
      @click="theme.choice = theme.resolved === 'dark' ? 'light' : 'dark'"
    />
  </nav>
</template>

<style scoped>
nav {
  display: flex;
  flex-direction: column;
  align-items: center;
  gap: 4px;
  width: 72px;
  padding: 8px 0;
  overflow: hidden auto;
  border-right: 1px solid var(--border);
  background: var(--surface-sunken);
}

.screen {
  display: grid;
  justify-items: center;
  gap: 1px;
  width: 100%;
  padding: 3px 0;
  color: var(--text-muted);
  font-size: 10.5px;
  letter-spacing: -0.01em;
  font-weight: 500;

  span {
    display: grid;
    place-items: center;
    width: 40px;
    height: 28px;
    border-radius: 8px;
    transition: background var(--quick);
  }

  &:hover span {
    background: var(--hover);
  }

  &[aria-current] {
    color: var(--text);
    font-weight: 600;

    span {
      background: var(--accent-soft);
      color: var(--accent);
    }
  }
}
</style>
