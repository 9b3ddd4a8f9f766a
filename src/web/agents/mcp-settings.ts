/** The forms in which MCP clients take a server. */

const PLAIN_WORD = /^[\w@%+:,./-]+$/;

/** Quoted for a POSIX shell. */
export function shellLine(argv: string[]): string {
  return argv.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

export function stdioSettings([command, ...args]: string[]): string {
  return settings({ command, args });
}

export function httpSettings(url: string, token: string): string {
  return settings({ type: 'http', url, headers: { Authorization: `Bearer ${token}` } });
}

function settings(server: object): string {
  return JSON.stringify({ mcpServers: { codesk: server } }, null, 2);
}
