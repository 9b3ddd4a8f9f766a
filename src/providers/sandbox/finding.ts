export interface Check {
  name: string;
  ok: boolean;
  /** Whether a sandbox cannot start without it. */
  required: boolean;
  /** What was found, with no full stop. */
  detail: string;
  /** A sentence, for a check that failed. */
  remedy?: string;
}

/** A check, with what would mend it. */
export interface Finding extends Check {
  package?: string;
  commands?: string[][];
}
