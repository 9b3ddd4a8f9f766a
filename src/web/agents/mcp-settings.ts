/** The forms in which MCP clients take a server. */

export function stdioSettings([command, ...args]: string[]): string {
  return settings({ command, args });
}

export function httpSettings(url: string, token: string): string {
  return settings({ type: 'http', url, headers: { Authorization: `Bearer ${token}` } });
}

function settings(server: object): string {
  return JSON.stringify({ mcpServers: { codesk: server } }, null, 2);
}
