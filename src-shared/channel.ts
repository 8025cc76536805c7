/** One end of a two-way link between processes, whatever carries it: a message port, a pipe or a socket. */
export interface Channel {
  send(message: unknown): void
  onMessage(listener: (message: unknown) => void): void
}
