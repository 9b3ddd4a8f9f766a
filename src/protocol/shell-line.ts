const PLAIN_WORD = /^[\w@%+:,./-]+$/;

/** A command as a person would paste it into a POSIX shell. */
export function shellLine(argv: string[]): string {
  return argv.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
