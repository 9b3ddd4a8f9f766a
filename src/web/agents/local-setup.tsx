import type { ReactNode } from 'react';
import { shellLine } from '../../protocol/shell-line.ts';
import { Snippet } from '../kit/snippet.tsx';
import { Tabs } from '../kit/tabs.tsx';
import { stdioSettings } from './mcp-settings.ts';

/** What to paste into an MCP client on the hub's computer. */
export function LocalSetup({ command }: { command: string[] }): ReactNode {
  return (
    <Tabs
      label="Form of the settings"
      panels={{
        Command: <Snippet label="MCP server on stdio" text={shellLine(command)} />,
        JSON: <Snippet label="For an mcpServers file" text={stdioSettings(command)} />,
      }}
    />
  );
}
