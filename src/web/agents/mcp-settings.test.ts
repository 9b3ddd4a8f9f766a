import { expect, test } from 'vitest';
import { stdioSettings } from './mcp-settings.ts';

test('the settings file names the program apart from its arguments', () => {
  expect(JSON.parse(stdioSettings(['node', 'C:\\a "b"', 'mcp']))).toEqual({
    mcpServers: { codesk: { command: 'node', args: ['C:\\a "b"', 'mcp'] } },
  });
});
