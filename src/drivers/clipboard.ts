/** A display's clipboard, as text. */
export interface Clipboard {
  /** Resolves once a paste would give this text. */
  offer(text: string): Promise<void>;
  /** Empties the clipboard, if it still holds what was offered. */
  withdraw(): Promise<void>;
  /**
   * Reports each text that a program copies, until the returned function is called; one beyond the limit as undefined.
   * With no listener it costs nothing.
   */
  onCopy(listener: (text: string | undefined) => void): () => void;
}
