import type { Logger } from 'pino';
import type { Accounts } from './accounts/accounts.ts';
import type { Audit } from './audit/audit.ts';
import type { Captions } from './events/captions.ts';
import type { Hosts } from './hosts/hosts.ts';
import type { Machines } from './machines/machines.ts';
import type { Receipts } from './receipts/receipts.ts';
import type { Tickets } from './tickets/tickets.ts';

/** The hub's features, as its routes and tools reach them. */
export interface Services {
  accounts: Accounts;
  audit: Audit;
  captions: Captions;
  hosts: Hosts;
  machines: Machines;
  receipts: Receipts;
  tickets: Tickets;
  log: Logger;
  version: string;
  /** The address at which people reach the hub, with no slash at its end. */
  url(): string;
  /** What starts MCP on stdio on the hub's own computer. */
  mcpCommand: string[] | undefined;
  /** Told how many clients are holding the presence route open. */
  onPresence: ((clients: number) => void) | undefined;
}
