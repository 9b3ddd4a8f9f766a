/** The package's entry, `codesk`. */
export type { ConnectionOptions } from '../client/connection.ts';
export { HubClient } from '../client/hub-client.ts';
export type { DesktopAction, DesktopResult } from '../protocol/desktop.ts';
export type { Exec, ExecResult } from '../protocol/exec.ts';
export { type Delivered, type ErrorCode, Failure } from '../protocol/failure.ts';
export type { Machine } from '../protocol/machine.ts';
